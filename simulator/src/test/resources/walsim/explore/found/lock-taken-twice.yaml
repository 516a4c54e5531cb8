description: A lock that a standby lacks is taken again by its holder, which logs nothing.
settings:
  walsim.max_logged_locks: 0
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, writer1: primary, reader1: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - writer1: begin; lock table t
  - start: standby
  - writer1: lock table t
  - writer1: prepare transaction 'p1'
  - crash: primary
  - start: primary
  - reader1: select * from t
