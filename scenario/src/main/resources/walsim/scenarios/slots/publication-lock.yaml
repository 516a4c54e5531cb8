description: ALTER PUBLICATION waits for a lock that would also block vacuum, but not for writers.
nodes: [{name: primary}]
sessions: {admin: primary, other: primary}
steps:
  - admin: create table t (id bigint primary key, value bigint); create publication pb
  - other: begin; insert into t values (1, 1)
  - admin: alter publication pb add table t
  - other: lock table t in share update exclusive mode
  - admin: alter publication pb drop table t
    expect: waits
  - other: commit
  - await: admin
