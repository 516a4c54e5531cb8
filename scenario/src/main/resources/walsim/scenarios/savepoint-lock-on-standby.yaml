description: A rolled-back savepoint releases its lock on the standby, unless a standby snapshot has logged the lock again.
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: begin; savepoint s; lock table orders; rollback to s
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {rows: [[0]]}
  - writer: lock table orders
  # A standby snapshot logs the lock under the top-level xid.
  - log-snapshot: primary
  - writer: rollback to s
  - catch-up: standby
  - reader: select count(*) from orders
    expect: waits
  - writer: commit
  - await: reader
    expect: {rows: [[0]]}
