description: A standby that the archive takes to another node's timeline reports no position to its primary, so it can confirm no commit.
walsim-only: On real servers, a start fails if the standby cannot stream.
nodes:
  primary: {}
  fork: {upstream: primary, settings: {archive_mode: on, walsim.archive_to: wal}}
  standby: {upstream: primary, settings: {walsim.restore_from: wal}}
sessions: {writer: primary, other: fork, reader: standby}
steps:
  - writer: create table t (n int)
  - catch-up: standby
  - stop: standby
  - catch-up: fork
  - promote: fork
  - other: insert into t values (1); select pg_walfile_name(pg_switch_wal())
    save: segment
  - other: select last_archived_wal >= :'segment' from pg_stat_archiver
    until: {rows: [[t]]}
  - start: standby
  - reader: select count(*) from t
    until: {rows: [[1]]}
  - expect-log: {standby: highest timeline 1 of the primary is behind recovery timeline 2}
  - writer: select count(*) from pg_stat_replication where flush_lsn is not null
    until: {rows: [[0]]}
