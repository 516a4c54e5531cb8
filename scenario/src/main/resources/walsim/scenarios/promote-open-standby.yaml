description: Sessions and their snapshots survive the promotion of a hot standby.
sessions: {writer: primary, reader: standby, admin: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 10)
  - writer: begin; insert into orders values (2, 20)
  - catch-up: standby
  - reader: begin isolation level repeatable read; select count(*) from orders
    expect: {rows: [[1]]}
  - crash: primary
  - promote: standby
  - admin: select pg_is_in_recovery()
    expect: {rows: [[f]]}
  # The crash of the old primary aborted the transaction that inserted this key.
  - admin: insert into orders values (2, 22)
  - reader: select count(*) from orders
    expect: {rows: [[1]]}
  # A transaction that began in recovery stays read-only. The next one is not.
  - reader: insert into orders values (3, 30)
    expect: {error: "25006"}
  - reader: rollback; insert into orders values (3, 30); select sum(value) from orders
    expect: {rows: [[62]]}
