description: recovery_target_timeline selects one of two branches in the archive. A timeline that does not exist, or that forks before the backup, is an error.
settings: {archive_mode: on, walsim.archive_to: wal}
nodes:
  primary: {}
  standby: {upstream: primary}
  copy: {settings: {walsim.restore_from: wal, archive_mode: off, walsim.archive_to: ""}}
sessions: {old: primary, new: standby, reader: copy}
steps:
  - old: create table t (n int)
  - backup: {early: primary}
  - catch-up: standby
  - promote: standby
  - old: insert into t values (1)
  - new: insert into t values (2)
  - new: select archived_count > 0 from pg_stat_archiver
    until: {rows: [[t]]}
  - backup: {late: primary}
  - stop: primary
  - stop: standby
  - restore: {copy: early}
  - configure: {copy: {recovery_target_timeline: current}}
  - start: copy
  - reader: select * from t
    expect: {rows: [[1]]}
  - restore: {copy: early}
  - configure: {copy: {recovery_target_timeline: 3}}
  - start: copy
    expect: {message: recovery target timeline 3 does not exist}
  - configure: {copy: {recovery_target_timeline: 2}}
  - start: copy
  - reader: select * from t
    expect: {rows: [[2]]}
  - restore: {copy: late}
  - start: copy
    expect: {message: requested timeline 2 is not a child of this server's history}
