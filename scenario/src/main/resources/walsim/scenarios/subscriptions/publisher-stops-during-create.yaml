description: CREATE SUBSCRIPTION fails with 08P01 if its publisher stops while the slot waits for a transaction.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
quiesce: true
steps:
  - writer: create table t (id bigint primary key); create publication p for table t
  - admin: create table t (id bigint primary key)
  - writer: begin; insert into t values (1); prepare transaction 'p1'
  - admin: create subscription sub connection 'primary' publication p
    expect: waits
  - stop: primary
  - await: admin
    expect: {error: 08P01}
