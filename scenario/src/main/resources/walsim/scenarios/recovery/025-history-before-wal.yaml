description: A cascading standby finds a new timeline's history in the archive but none of its WAL, and streams the rest of the old timeline and then the new one.
nodes:
  primary: {}
  standby: {upstream: primary, settings: {archive_mode: on, walsim.archive_to: wal}}
  cascade: {upstream: standby, settings: {walsim.restore_from: wal, recovery_target_timeline: latest}}
sessions: {old: primary, new: standby, reader: cascade}
steps:
  - backup: cascade
  - old: create table t (n int); insert into t values (1); select pg_switch_wal(); insert into t values (2)
  - catch-up: standby
  - promote: standby
  - new: select archived_count > 0 from pg_stat_archiver
    until: {rows: [[t]]}
  - block-archive: standby
  - new: select pg_switch_wal()
  - start: cascade
  - expect-log: {cascade: restored log file "00000002.history" from archive}
  - new: insert into t values (3)
  - catch-up: cascade
  - reader: select count(*) from t
    expect: {rows: [[3]]}
