description: A segment that could not be archived is archived after a crash, by a primary and by a standby with archive_mode = always. A standby with archive_mode = on archives nothing.
nodes:
  primary: {settings: {archive_mode: on, walsim.archive_to: wal}}
  idle: {upstream: primary, settings: {archive_mode: on, walsim.archive_to: unused}}
  active: {upstream: primary, settings: {archive_mode: always, walsim.archive_to: second}}
sessions: {writer: primary, on-idle: idle, on-active: active}
steps:
  # Base backups can complete segments.
  - writer: create table t (n int); select pg_walfile_name(pg_switch_wal())
    save: earlier
  - writer: select last_archived_wal = :'earlier' from pg_stat_archiver
    until: {rows: [[t]]}
  - on-active: select last_archived_wal = :'earlier' from pg_stat_archiver
    until: {rows: [[t]]}
  - block-archive: primary
  - block-archive: active
  - writer: insert into t values (1); select pg_walfile_name(pg_switch_wal())
    save: segment
  - writer: checkpoint
  - writer: select failed_count > 0, last_failed_wal = :'segment', last_archived_wal = :'earlier' from pg_stat_archiver
    until: {rows: [[t, t, t]]}
  - on-active: select last_failed_wal = :'segment' from pg_stat_archiver
    until: {rows: [[t]]}
  - crash: primary
  - crash: active
  - unblock-archive: primary
  - unblock-archive: active
  - start: primary
  - start: active
  - writer: select archived_count, last_archived_wal = :'segment' from pg_stat_archiver
    until: {rows: [[1, t]]}
  - on-active: select last_archived_wal = :'segment' from pg_stat_archiver
    until: {rows: [[t]]}
  - catch-up: idle
  - on-idle: select archived_count from pg_stat_archiver
    expect: {rows: [[0]]}
