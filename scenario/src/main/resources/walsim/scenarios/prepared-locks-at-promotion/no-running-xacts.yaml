description: Promotion before any running-xacts record, with only some of the locks replayed.
variants: [promotion-assumes-locks-held, promotion-splices-lock-queue, promotion-releases-before-grant]
settings: {walsim.log_standby_snapshots: off}
sessions: {writer: primary, reader: standby, admin: standby}
steps:
  - writer: create table a (id bigint primary key, value bigint)
  - writer: create table b (id bigint primary key, value bigint)
  - writer: insert into b values (1, 0)
  # The lock on table a is logged before the backup, so the startup process takes only the lock on table b.
  - writer: begin; lock table a
  - start: standby
  - writer: lock table b; delete from b; prepare transaction 'p'
  - catch-up: standby
  - reader: select count(*) from b
    expect: {error: "57P03"}
  - crash: primary
  # The reader's connection is rejected, or it finds the table locked.
  - race:
      - - promote: standby
      - - reader: begin; lock table a in access share mode nowait
          expect: {one-of: [{error: "57P03"}, {error: "55P03"}]}
  - admin: select gid from pg_prepared_xacts order by gid
    expect: {rows: [[p]]}
  - admin: begin; lock table a in access share mode nowait
    expect: {error: "55P03"}
  - admin: rollback; commit prepared 'p'
  - admin: select count(*) from b
    expect: {rows: [[0]]}
