description: A commit waits for a subscriber that is its synchronous standby, even if it changed no published table.
nodes:
  primary: {settings: {synchronous_standby_names: "*"}}
  subscriber:
sessions: {owner: primary, writer: primary, admin: subscriber}
steps:
  - owner: set synchronous_commit = local; create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - owner: create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint)
  - admin: create subscription sub connection 'primary' publication pb
  - catch-up: subscriber
  - writer: insert into u values (1, 10); insert into t values (1, 10)
  - admin: begin; select * from t
    expect: {rows: [[1, 10]]}
  - admin: lock table t
  - writer: insert into t values (2, 20)
    expect: waits
  - admin: commit
  - await: writer
  - stop: subscriber
  - writer: insert into u values (2, 20)
    expect: waits
  - start: subscriber
  - await: writer
