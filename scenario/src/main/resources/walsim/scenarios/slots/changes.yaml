description: A slot returns whole transactions in commit order, each once, without rolled-back changes.
nodes: [{name: primary}]
sessions: {a: primary, b: primary}
steps:
  - a: create table t (id bigint primary key, value bigint); create table other (id bigint primary key, value bigint)
  - a: insert into t values (1, 10); create publication pb for table t
  - a: select pg_create_logical_replication_slot('test', 'pgoutput')
  - a: begin; insert into t values (2, 20); savepoint s; insert into t values (3, 30); rollback to s
  - b: update t set value = -value where id = 1; insert into other values (1, 1)
  - a: insert into t values (4, 40); savepoint inner_one; delete from t where id = 2; release s
  - changes: test
    expect: {rows: [[update, t, 1, -10]]}
  # The first change to a page after a checkpoint logs a full-page image, and also the tuple.
  - b: checkpoint; begin; insert into t values (5, 50); rollback
  - a: update t set value = 41 where id = 4; commit
  - b: truncate t; insert into t values (6, 60)
  - changes: test
    expect:
      rows: [[insert, t, 2, 20], [insert, t, 4, 40], [delete, t, 2, null], [update, t, 4, 41], [truncate, t, null, null], [insert, t, 6, 60]]
  - changes: test
    expect: {rows: []}
