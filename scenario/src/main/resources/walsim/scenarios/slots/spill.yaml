description: Transactions that exceed the decoder's memory limit are spilled to disk and restored completely.
settings: {logical_decoding_work_mem: 64kB}
nodes: [{name: primary}]
sessions: {a: primary, b: primary}
steps:
  - a: create table t (id bigint primary key, value bigint); create publication pb for table t
  - a: select pg_create_logical_replication_slot('test', 'pgoutput')
  - a: begin; insert into t select g, g from generate_series(1, 3000) g
  - b: begin; insert into t select g, g from generate_series(3001, 5000) g
  - a: savepoint s; delete from t where id <= 2000; rollback to s; update t set value = 0 where id <= 100
  - b: commit
  - a: commit
  - changes: test
