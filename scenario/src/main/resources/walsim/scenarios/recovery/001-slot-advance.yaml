description: The advance of a physical slot survives a clean restart, whose checkpoint removes the older segments.
nodes:
  primary: {settings: {wal_keep_size: 0}}
sessions: {admin: primary, later: primary}
steps:
  - admin: select pg_walfile_name(lsn) from pg_create_physical_replication_slot('s', true)
    save: old_segment
  - admin: create table t (n int); select pg_switch_wal() is not null; insert into t values (1); checkpoint
  - admin: select count(*) from pg_ls_waldir() where name = :'old_segment'
    expect: {rows: [[1]]}
  - admin: select end_lsn from pg_replication_slot_advance('s', 'FF/0')
    save: advanced_lsn
  - admin: select pg_replication_slot_advance('s', '0/1')
    expect: {error: "55000", message: cannot advance replication slot to}
  - restart: primary
  - later: select restart_lsn = :'advanced_lsn' from pg_replication_slots
    expect: {rows: [[t]]}
  - later: select count(*) from pg_ls_waldir() where name = :'old_segment'
    expect: {rows: [[0]]}
