description: A new slot on a standby waits until a running-xacts record of the primary shows that the open transactions have ended.
min-postgres-version: 16
sessions: {writer: primary, admin: primary, consumer: standby}
steps:
  - writer: create table t (id int primary key); create publication pb for table t
  - writer: begin; insert into t values (1)
  - catch-up: standby
  - consumer: select slot_name from pg_create_logical_replication_slot('test', 'pgoutput')
    expect: waits
  - log-snapshot: primary
  - writer: commit
  - log-snapshot: primary
  - await: consumer
    expect: {rows: [[test]]}
  - writer: insert into t values (2)
  - catch-up: standby
  - changes: {slot: test, node: standby}
    expect: {rows: [[insert, t, 2]]}
  - consumer: select pg_log_standby_snapshot()
    expect: {error: "55000"}
  # After a promotion, the node logs that record itself.
  - consumer: select slot_name from pg_create_logical_replication_slot('second', 'pgoutput')
    expect: {one-of: [waits, ok]}
  - promote: standby
  - log-snapshot: standby
  - await: consumer
    expect: {rows: [[second]]}
