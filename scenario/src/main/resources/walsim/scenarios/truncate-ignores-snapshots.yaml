description: A snapshot from before a TRUNCATE sees an empty table, with no recovery conflict.
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: create table notes (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 10)
  - catch-up: standby
  # The reader has a snapshot, and no lock on orders.
  - reader: begin isolation level repeatable read; select count(*) from notes
  - writer: truncate orders
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {rows: [[0]]}
