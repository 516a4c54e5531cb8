description: A standby has removed a table's files, and its primary still waits for it to confirm that.
nodes:
  primary: {settings: {synchronous_standby_names: "*", synchronous_commit: remote_apply}}
  standby: {upstream: primary}
sessions: {setup1: primary, writer2: primary, reader1: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - reader1: begin; select * from t order by id desc
  - writer2: begin isolation level repeatable read
  - writer2: drop table t
  - catch-up: standby
  - writer2: commit
  - reader1: commit
