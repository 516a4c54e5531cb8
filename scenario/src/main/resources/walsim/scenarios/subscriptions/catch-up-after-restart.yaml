description: The first catch-up of a subscriber after its crash waits for an apply worker that a lock blocks.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id bigint primary key, value bigint); create publication pb for all tables
  - admin: create table t (id bigint primary key, value bigint); create subscription sub connection 'primary' publication pb
  - catch-up: subscriber
  - crash: subscriber
  - start: subscriber
  - admin: begin; lock t in share mode
  - writer: insert into t values (1, 10)
  - catch-up: subscriber
    expect: waits
  - admin: rollback
  - await: subscriber
  - admin: select * from t
    expect: {rows: [[1, 10]]}
