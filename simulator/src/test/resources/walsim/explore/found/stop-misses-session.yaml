description: A stop comes as a session ends a statement, while replay waits for that session.
settings:
  max_standby_streaming_delay: -1
nodes:
  primary: {settings: {synchronous_standby_names: "*", synchronous_commit: remote_apply}}
  standby: {upstream: primary}
sessions: {setup1: primary, writer1: primary, writer2: primary, reader2: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); insert into t select g, 0 from generate_series(1, 10) g
  - writer1: begin; delete from t where id between 2 and 12; prepare transaction 'p1'
  - reader2: begin isolation level repeatable read; select * from t
  - writer1: commit prepared 'p1'
  - writer2: begin
  - writer2: insert into t select g, 0 from generate_series(5, 10) g
  - writer1: vacuum (truncate false) t
  - writer2: commit
  - race:
      - - stop: standby
      - - reader2: select * from t
  - converge: rollback
