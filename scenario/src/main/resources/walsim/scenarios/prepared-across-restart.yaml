description: A prepared transaction and its lock survive a standby's restart, crash and promotion.
sessions: {writer: primary, reader: standby, admin: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 10)
  - writer: begin; lock table orders; update orders set value = 11; prepare transaction 'p1'
  # A restart from this checkpoint skips the PREPARE record. The checkpoint logs the lock again.
  - writer: checkpoint
  - catch-up: standby
  - restart: standby
  - reader: select value from orders
    expect: waits
  - crash: standby
  - await: reader
    expect: {error: "08006"}
  - start: standby
  - reader: select value from orders
    expect: waits
  - crash: primary
  - promote: standby
  - admin: rollback prepared 'p1'
  - await: reader
    expect: {rows: [[10]]}
