description: Decoding of an already rolled-back prepared transaction stops at the first cache miss after a top-level change.
nodes: {primary: {}}
sessions: {a: primary}
steps:
  - a: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - a: create publication pb for all tables; select pg_create_logical_replication_slot('test', 'pgoutput', false, true)
  - a: begin; savepoint s; insert into t values (1, 10); release s; insert into t values (2, 20); insert into u values (3, 30)
  - a: prepare transaction 'p1'; rollback prepared 'p1'
  - changes: test
    expect: {rows: [[insert, t, 1, 10], [insert, t, 2, 20], [prepare, p1, null, null], [rollback prepared, p1, null, null]]}
  - a: insert into t values (4, 40)
  - a: begin; insert into t values (5, 50); savepoint s; insert into u values (6, 60); prepare transaction 'p2'; rollback prepared 'p2'
  # The cache entries remain after decoding stops early.
  - a: begin; insert into t values (7, 70); prepare transaction 'p3'; rollback prepared 'p3'
  - changes: test
    expect:
      rows:
        - [insert, t, 4, 40]
        - [insert, t, 5, 50]
        - [prepare, p2, null, null]
        - [rollback prepared, p2, null, null]
        - [insert, t, 7, 70]
        - [prepare, p3, null, null]
        - [rollback prepared, p3, null, null]
