description: A transaction that begins after ALTER PUBLICATION and commits first leaves a cache entry that then filters an older row.
nodes: {primary: {}}
sessions: {older: primary, newer: primary, bystander: primary, admin: primary}
steps:
  - admin: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - admin: create publication pb; select pg_create_logical_replication_slot('test', 'pgoutput')
  - older: begin; insert into t values (1, 10)
  - admin: alter publication pb add table t
  - newer: insert into t values (2, 20)
  - older: commit
  - changes: test
    expect: {rows: [[insert, t, 2, 20], [insert, t, 1, 10]]}
  # The same cache entry filters out a row whose table was published when it was inserted.
  - older: begin; insert into t values (3, 30)
  - admin: alter publication pb drop table t
  - newer: insert into t values (4, 40)
  - older: commit
  - changes: test
    expect: {rows: []}
  # A transaction that was open during the change removes the entry at its commit.
  - older: begin; insert into t values (5, 50)
  - bystander: begin; insert into u values (1, 1)
  - admin: alter publication pb add table t
  - newer: insert into t values (6, 60)
  - bystander: commit
  - older: commit
  - changes: test
    expect: {rows: [[insert, t, 6, 60]]}
  # Each read begins with an empty cache.
  - older: begin; insert into t values (7, 70)
  - admin: alter publication pb drop table t
  - newer: insert into t values (8, 80)
  - changes: test
  - older: commit
  - changes: test
    expect: {rows: [[insert, t, 7, 70]]}
