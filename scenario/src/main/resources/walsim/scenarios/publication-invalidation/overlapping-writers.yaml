description: Two transactions are open while their table is added to a publication, and two while it is dropped. Each row is filtered by the catalog at its own LSN.
nodes: {primary: {}}
sessions: {first: primary, second: primary, admin: primary}
steps:
  - admin: create table t (id bigint primary key, value bigint); create publication pb
  - admin: select pg_create_logical_replication_slot('test', 'pgoutput')
  - first: begin; insert into t values (1, 10)
  - second: begin; insert into t values (2, 20)
  - admin: alter publication pb add table t
  - second: update t set value = 21 where id = 2; commit
  - first: insert into t values (3, 30); commit
  - changes: test
    expect: {rows: [[update, t, 2, 21], [insert, t, 3, 30]]}
  - first: begin; delete from t where id = 1
  - second: begin; delete from t where id = 2
  - admin: alter publication pb drop table t
  - second: insert into t values (4, 40); commit
  - first: insert into t values (5, 50); commit
  - changes: test
    expect: {rows: [[delete, t, 2, null], [delete, t, 1, null]]}
