description: A new subscription lists its publisher's tables, which from PostgreSQL 16 on waits for an exclusive lock.
variants: [table-list-takes-locks]
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id bigint primary key); create publication pb for table t
  - admin: create table t (id bigint primary key)
  - admin: create subscription sub connection 'primary' publication pb with (enabled = false)
  - writer: begin; lock table t
  - admin: alter subscription sub enable; alter subscription sub refresh publication
    expect: {one-of: [ok, waits]}
  - writer: insert into t values (1); commit
  - await: admin
  - catch-up: subscriber
  - admin: select id from t
    expect: {rows: [[1]]}
