description: Promotion of a hot standby, with a reader queued on a prepared transaction's lock.
variants: [promotion-assumes-locks-held, promotion-splices-lock-queue, promotion-releases-before-grant]
sessions: {writer: primary, reader: standby, admin: standby}
steps:
  - writer: create table a (id bigint primary key, value bigint)
  - writer: create table b (id bigint primary key, value bigint)
  - writer: insert into b values (1, 0)
  - writer: begin; lock table a
  - writer: lock table b; delete from b; prepare transaction 'p'
  - catch-up: standby
  - crash: primary
  - reader: select count(*) from b
    expect: waits
  - admin: begin
  - sleep: 2s
  # Hold the post-promotion checkpoint, which would only increase the number of schedules.
  - hold: standby/checkpointer at checkpoint-begins
  - race:
      - - promote: standby
      - - admin: lock table b in access share mode nowait
          expect: {error: "55P03"}
  - admin: rollback
  - admin: select gid from pg_prepared_xacts order by gid
    expect: {rows: [[p]]}
  - admin: begin; lock table a in access share mode nowait
    expect: {error: "55P03"}
  - admin: rollback; commit prepared 'p'
  - await: reader
    expect: {rows: [[0]]}
