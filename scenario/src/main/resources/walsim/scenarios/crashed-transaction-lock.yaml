description: A standby holds a crashed transaction's lock until the primary restarts.
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: begin; lock table orders; insert into orders values (1, 10)
  - catch-up: standby
  - crash: primary
  # The crashed transaction never gets an abort record.
  - reader: select count(*) from orders
    expect: waits
  # Crash recovery ends with a checkpoint that lists no running transaction.
  - start: primary
  - catch-up: standby
  - await: reader
    expect: {rows: [[0]]}
