description: A physical slot that advances during a checkpoint still has its WAL after a crash.
min-postgres-version: 18
nodes:
  primary: {settings: {wal_keep_size: 0}}
sessions: {admin: primary, checkpointing: primary, later: primary}
steps:
  - admin: create table t (n int); select slot_name from pg_create_physical_replication_slot('s', true)
  - admin: insert into t values ($i); select pg_switch_wal() is not null
    repeat: 2
  - admin: insert into t values (0); select slot_name from pg_replication_slot_advance('s', pg_current_wal_lsn()); checkpoint
  - admin: insert into t values ($i); select pg_switch_wal() is not null
    repeat: 2
  - hold: checkpointing at checkpoint-before-old-wal-removal
  - checkpointing: checkpoint
    expect: waits
  # The checkpoint has already saved the slot, so the crash undoes this advance.
  - admin: select slot_name from pg_replication_slot_advance('s', pg_current_wal_lsn())
  - release: checkpointing
  - await: checkpointing
  - crash: primary
  - start: primary
  - later: select pg_walfile_name(restart_lsn) from pg_replication_slots
    save: segment
  - later: select count(*) from pg_ls_waldir() where name = :'segment'
    expect: {rows: [[1]]}
