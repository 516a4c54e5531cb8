description: A standby saves the position of a slot at a restartpoint, and not at its shutdown.
quiesce: true
min-postgres-version: 16
settings: {hot_standby_feedback: on}
sessions: {writer: primary, consumer: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint); create publication pb for table t
  - consumer: select slot_name from pg_create_logical_replication_slot('local', 'pgoutput')
    expect: waits
  - log-snapshot: primary
  - await: consumer
  - writer: insert into t values (1, 0)
  - changes: {slot: local, node: standby}
    expect: {rows: [[insert, t, 1, 0]]}
  - restart: standby
  - changes: {slot: local, node: standby}
    expect: {rows: [[insert, t, 1, 0]]}
  - writer: checkpoint
  - crash: standby
  - start: standby
  - changes: {slot: local, node: standby}
    expect: {rows: []}
