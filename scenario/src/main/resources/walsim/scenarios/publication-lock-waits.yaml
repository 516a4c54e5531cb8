description: A prepared transaction keeps its lock on a publication that it has altered.
min-postgres-version: 15
nodes: {primary: {}}
sessions: {first: primary, second: primary}
steps:
  - first: create table t (id int primary key); create table u (id int primary key); create publication p
  - first: begin; alter publication p add table t; prepare transaction 'p1'
  - second: alter publication p add table u
    expect: waits
  - first: commit prepared 'p1'
  - await: second
