description: A physical slot goes from reserved to lost as WAL outgrows max_wal_size and max_slot_wal_keep_size.
min-postgres-version: 18
nodes:
  primary: {settings: {wal_keep_size: 0, max_wal_size: 64MB}}
  standby: {upstream: primary, settings: {primary_slot_name: s}}
sessions: {admin: primary, fresh: primary}
steps:
  - admin: create table t (n int); select slot_name from pg_create_physical_replication_slot('s')
  - admin: select restart_lsn is null, wal_status is null, safe_wal_size is null from pg_replication_slots
    expect: {rows: [[t, t, t]]}
  - start: standby
  - catch-up: standby
  - admin: select restart_lsn >= pg_current_wal_flush_lsn() from pg_replication_slots
    until: {rows: [[t]]}
  - stop: standby
  - admin: select wal_status, safe_wal_size is null from pg_replication_slots
    until: {rows: [[reserved, t]]}
  - admin: insert into t values ($i); select pg_switch_wal() is not null
    repeat: 1
  - admin: checkpoint
  - admin: select wal_status, safe_wal_size is null from pg_replication_slots
    until: {rows: [[reserved, t]]}
  - admin: insert into t values ($i); select pg_switch_wal() is not null
    repeat: 4
  - admin: checkpoint
  - admin: select wal_status, safe_wal_size is null from pg_replication_slots
    until: {rows: [[reserved, t]]}
  - start: standby
  - catch-up: standby
  - admin: select restart_lsn >= pg_current_wal_flush_lsn() from pg_replication_slots
    until: {rows: [[t]]}
  - stop: standby
  - admin: alter system set max_slot_wal_keep_size = '96MB'; select pg_reload_conf()
  - admin: show max_slot_wal_keep_size
    until: {rows: [["96MB"]]}
  - admin: select wal_status from pg_replication_slots
    until: {rows: [[reserved]]}
  - admin: insert into t values ($i); select pg_switch_wal() is not null
    repeat: 2
  - admin: checkpoint
  - admin: select wal_status from pg_replication_slots
    until: {rows: [[reserved]]}
  - start: standby
  - catch-up: standby
  - admin: select restart_lsn >= pg_current_wal_flush_lsn() from pg_replication_slots
    until: {rows: [[t]]}
  - stop: standby
  # A larger wal_keep_size overrides the limit.
  - admin: alter system set wal_keep_size = '128MB'; select pg_reload_conf()
  - admin: show wal_keep_size
    until: {rows: [["128MB"]]}
  # The postmaster signals the checkpointer after admin's backend, and accepts no connection until then.
  - fresh: select 1
  # The checkpointer may not reload within a checkpoint that has already begun.
  - admin: checkpoint
  - admin: insert into t values ($i); select pg_switch_wal() is not null
    repeat: 7
  - admin: checkpoint
  - admin: select wal_status from pg_replication_slots
    until: {rows: [[extended]]}
  - start: standby
  - catch-up: standby
  - admin: select restart_lsn >= pg_current_wal_flush_lsn() from pg_replication_slots
    until: {rows: [[t]]}
  - stop: standby
  - admin: alter system set wal_keep_size = '0'; select pg_reload_conf()
  - admin: show wal_keep_size
    until: {rows: [["0"]]}
  - admin: insert into t values ($i); select pg_switch_wal() is not null
    repeat: 6
  - admin: select wal_status from pg_replication_slots
    until: {rows: [[extended]]}
  # From here on, no checkpoint starts by itself.
  - admin: alter system set max_wal_size = '1GB'; select pg_reload_conf()
  - admin: show max_wal_size
    until: {rows: [["1GB"]]}
  - admin: checkpoint
  - admin: insert into t values ($i); select pg_switch_wal() is not null
    repeat: 1
  - admin: select wal_status, safe_wal_size <= 0 from pg_replication_slots
    until: {rows: [[unreserved, t]]}
  - start: standby
  - catch-up: standby
  - admin: select restart_lsn >= pg_current_wal_flush_lsn() from pg_replication_slots
    until: {rows: [[t]]}
  - stop: standby
  - expect-no-log: {standby: has already been removed}
  - admin: checkpoint
  - admin: insert into t values ($i); select pg_switch_wal() is not null
    repeat: 7
  - admin: checkpoint
  - expect-log: {primary: invalidating obsolete replication slot "s"}
  - admin: select active, restart_lsn, wal_status, safe_wal_size, invalidation_reason from pg_replication_slots
    expect: {rows: [[f, null, lost, null, wal_removed]]}
  # The lost slot retains no WAL.
  - admin: select pg_walfile_name(lsn) from pg_create_physical_replication_slot('probe', true)
    save: redo_segment
  - admin: select min(name) = :'redo_segment' from pg_ls_waldir() where length(name) = 24
    expect: {rows: [[t]]}
  - start: standby
  - expect-log: {standby: This replication slot has been invalidated due to "wal_removed".}
