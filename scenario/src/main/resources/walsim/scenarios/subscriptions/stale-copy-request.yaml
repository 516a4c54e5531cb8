description: A request from a crashed node's sync worker does not affect the slot that the next worker has created.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id bigint primary key, value bigint); create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint)
  - admin: create subscription sub connection 'primary' publication pb with (enabled = false)
  - hold: primary/logical-sender at sender-takes-request
  - admin: alter subscription sub enable
  - crash: subscriber
  - hold: subscriber/sync-worker at sync-copy-committed
  - start: subscriber
  - writer: insert into t values (1, 10)
  - release: primary/logical-sender
  - release: subscriber/sync-worker
  - catch-up: subscriber
