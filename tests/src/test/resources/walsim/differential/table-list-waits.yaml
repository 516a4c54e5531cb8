description: A subscription waits for an exclusive lock on a published table even if it creates no slot.
quiesce: true
min-postgres-version: 16
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id bigint primary key, value bigint); create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint); create subscription sub connection 'primary' publication pb
  - writer: begin; lock table t
  - admin: alter subscription sub refresh publication
    expect: waits
