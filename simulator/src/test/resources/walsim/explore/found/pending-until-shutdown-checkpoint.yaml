description: A pending standby opens at a shutdown checkpoint, and lacks a prepared lock as after a start there.
settings:
  walsim.max_logged_locks: 1
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, writer3: primary, reader1: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - writer3: begin; drop table t; create table t (id bigint primary key, value bigint); prepare transaction 'p1'
  - start: standby
  - restart: primary
  - reader1: select * from t order by id desc
