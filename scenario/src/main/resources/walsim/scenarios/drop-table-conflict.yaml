description: Replay of DROP TABLE cancels only the query that holds a lock on that table.
settings: {max_standby_streaming_delay: 200ms}
sessions: {writer: primary, reader: standby, bystander: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: create table notes (id bigint primary key, value bigint)
  - catch-up: standby
  - reader: begin; select count(*) from orders; select pg_sleep(50)
    expect: waits
  - bystander: begin; select count(*) from notes
  - writer: drop table orders
  - catch-up: standby
  - await: reader
    expect: {error: "40001", message: relation lock for too long}
  - bystander: select count(*) from notes
    expect: {rows: [[0]]}
  - bystander: select count(*) from orders
    expect: {error: "42P01"}
