description: A new slot waits for the running transactions, and then for those that began meanwhile.
nodes: [{name: primary}]
sessions: {admin: primary, a: primary, b: primary, c: primary}
steps:
  - admin: create table t (id bigint primary key, value bigint); create publication pb for table t
  - a: begin; insert into t values (1, 10)
  - admin: select pg_create_logical_replication_slot('test', 'pgoutput', false, true)
    expect: waits
  - b: begin; insert into t values (2, 20)
  - a: commit
  - sleep: 300ms
  - c: begin; insert into t values (3, 30); prepare transaction 'p'
  - b: commit
  - await: admin
  - changes: test
    expect: {rows: []}
  # The PREPARE precedes the consistent point, so it is sent together with its commit.
  - c: commit prepared 'p'
  - changes: test
    expect: {rows: [[insert, t, 3, 30], [prepare, p, null, null], [commit prepared, p, null, null]]}
