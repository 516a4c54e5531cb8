description: Replay of a vacuum conflicts with every old snapshot on the standby, whichever tables it has read.
settings: {max_standby_streaming_delay: 200ms}
sessions: {writer: primary, reader: standby, bystander: standby, idle: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: create table notes (id bigint primary key, value bigint)
  - writer: insert into orders select g, 0 from generate_series(1, 10) g
  - catch-up: standby
  - reader: begin isolation level repeatable read; select count(*) from orders
  - bystander: begin isolation level repeatable read; select count(*) from notes
  # Between its statements, READ COMMITTED has no snapshot.
  - idle: begin; select count(*) from orders
  - writer: update orders set value = 1
  - writer: vacuum orders
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {error: "40001", message: row versions that must be removed}
  - bystander: select count(*) from notes
    expect: {error: "40001", message: row versions that must be removed}
  - idle: select sum(value) from orders
    expect: {rows: [[10]]}
