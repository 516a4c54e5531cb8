description: A standby whose primary has removed the next WAL restores it from the archive, and then streams again.
nodes:
  primary: {settings: {archive_mode: on, walsim.archive_to: wal, wal_keep_size: 0}}
  standby: {upstream: primary, settings: {walsim.restore_from: wal}}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (n int)
  - catch-up: standby
  - stop: standby
  - writer: insert into t values (1); select pg_switch_wal(); insert into t values (2); select pg_walfile_name(pg_switch_wal())
    save: segment
  - writer: select last_archived_wal = :'segment' from pg_stat_archiver
    until: {rows: [[t]]}
  - writer: checkpoint; insert into t values (3)
  - start: standby
  - catch-up: standby
  - reader: select count(*) from t
    expect: {rows: [[3]]}
  # A running standby returns to the archive when it loses its connection.
  - disconnect: standby
  - writer: insert into t values (4); select pg_switch_wal(); insert into t values (5)
  - reader: select count(*) from t
    until: {rows: [[4]]}
  - connect: standby
  - catch-up: standby
  - reader: select count(*) from t
    expect: {rows: [[5]]}
