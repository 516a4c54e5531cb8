description: Every statement but transaction control, LOCK, SET, FETCH and CHECKPOINT takes a snapshot, even one that fails.
nodes: {primary: {}}
sessions: {a: primary, b: primary}
steps:
  - a: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint); create publication pb
  - a: start transaction isolation level repeatable read; lock t in access share mode; checkpoint; set synchronous_commit = on; savepoint s
  - b: insert into t values (1, 10)
  - a: truncate u
  - b: insert into t values (2, 20)
  - a: select count(*) from t; rollback
    expect: {rows: [[1]]}
  - a: begin isolation level repeatable read; alter publication pb add table u
  - b: insert into t values (3, 30)
  - a: select count(*) from t; rollback
    expect: {rows: [[2]]}
  - a: begin isolation level repeatable read; savepoint s; vacuum t
    expect: {error: 25001}
  - b: insert into t values (4, 40)
  - a: rollback to s; select count(*) from t; rollback
    expect: {rows: [[3]]}
  - a: begin; insert into u values (1, 1); set transaction isolation level repeatable read
    expect: {error: 25001, message: before any query}
  - a: rollback; begin; drop table u; begin isolation level repeatable read
    expect: {error: 25001, message: before any query}
  - a: rollback; begin; savepoint s; select * from missing
    expect: {error: 42P01}
  - a: rollback to s; release s; set transaction isolation level repeatable read
    expect: {error: 25001, message: before any query}
  - a: rollback; begin; savepoint s; set transaction isolation level repeatable read
    expect: {error: 25001, message: in a subtransaction}
  - a: rollback; begin; lock u; set transaction isolation level repeatable read; commit
