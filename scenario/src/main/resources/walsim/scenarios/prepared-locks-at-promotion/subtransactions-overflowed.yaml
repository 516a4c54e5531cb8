description: Promotion in SNAPSHOT_PENDING, because the subxid cache overflowed.
variants: [promotion-assumes-locks-held, promotion-splices-lock-queue, promotion-releases-before-grant]
sessions: {writer: primary, reader: standby, admin: standby}
steps:
  - writer: create table a (id bigint primary key, value bigint)
  - writer: create table b (id bigint primary key, value bigint)
  - writer: insert into b values (1, 0)
  - writer: begin; lock table a
  - writer: savepoint s; insert into a values ($i, 0); release s
    repeat: 65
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
