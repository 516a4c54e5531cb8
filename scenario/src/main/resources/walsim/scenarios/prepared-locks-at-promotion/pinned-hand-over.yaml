description: A reader requests the table during the lock transfer, while another reader is queued.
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
  - hold: standby/startup at recovery-locks-released
  - promote: standby
    expect: waits
  - admin: begin; lock table a in access share mode nowait
    expect: {error: "55P03"}
  - release: standby/startup
  - await: standby
  - admin: rollback; commit prepared 'p'
  - await: reader
    expect: {rows: [[0]]}
