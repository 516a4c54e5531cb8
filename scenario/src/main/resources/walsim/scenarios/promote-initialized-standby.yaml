description: A standby that has replayed no running-xacts record can still be promoted.
walsim-only: PostgreSQL logs a running-xacts record at every checkpoint, and so in every base backup
settings: {walsim.log_standby_snapshots: "off"}
sessions: {writer: primary, reader: standby, admin: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 10)
  - writer: begin; lock table orders; insert into orders values (2, 20); prepare transaction 'p1'
  # The standby stays INITIALIZED, and has no record of the prepared transaction's lock.
  - start: standby
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {error: "57P03"}
  - crash: primary
  - promote: standby
  # Promotion takes the lock from the two-phase file.
  - reader: select count(*) from orders
    expect: waits
  - admin: commit prepared 'p1'
  - await: reader
    expect: {rows: [[2]]}
