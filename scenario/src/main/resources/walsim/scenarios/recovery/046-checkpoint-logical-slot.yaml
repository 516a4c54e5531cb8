description: A logical slot that advances during a checkpoint still has its WAL after a crash.
min-postgres-version: 18
nodes: [{name: primary}]
sessions: {admin: primary, checkpointing: primary}
steps:
  - admin: create table t (id int); create publication pb for table t
  - admin: select slot_name from pg_create_logical_replication_slot('logical', 'pgoutput')
  - admin: select slot_name from pg_create_physical_replication_slot('physical', true); checkpoint
  - admin: insert into t values ($i); select pg_switch_wal(); checkpoint
    repeat: 3
  - hold: checkpointing at checkpoint-before-old-wal-removal
  - checkpointing: insert into t values (4); select pg_switch_wal(); checkpoint
    expect: waits
  - changes: logical
    expect: {rows: [[insert, t, 1], [insert, t, 2], [insert, t, 3], [insert, t, 4]]}
  - admin: select slot_name from pg_replication_slot_advance('physical', pg_current_wal_lsn())
  - release: checkpointing
  - await: checkpointing
  - crash: primary
  - start: primary
  # The crash may have lost the confirmation of the last read.
  - changes: logical
  - admin: insert into t values (5)
  - changes: logical
    expect: {rows: [[insert, t, 5]]}
