description: A prepared transaction keeps its lock across a failover.
sessions: {writer: primary, reader: standby, admin: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders select g, 0 from generate_series(1, 100) g
  - writer: begin; lock table orders; delete from orders where id > 10; prepare transaction 'p1'
  - catch-up: standby
  - reader: select count(*) from orders
    expect: waits
  - crash: primary
  - promote: standby
  # The lock was transferred from the startup process to the prepared transaction, and was never free.
  - await: reader
    expect: waits
  - admin: commit prepared 'p1'
  - await: reader
    expect: {rows: [[10]]}
