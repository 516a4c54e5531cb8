description: One backup is recovered to each kind of target. Two targets at once, and a target that the WAL lacks, are errors.
nodes:
  primary: {settings: {archive_mode: on, walsim.archive_to: wal}}
  copy: {settings: {walsim.restore_from: wal}}
sessions: {writer: primary, reader: copy}
steps:
  - writer: create table t (n int); insert into t values (1)
  - backup: {base: primary}
  - writer: insert into t values (2) returning pg_current_xact_id()
    save: xid
  - writer: insert into t values (3)
  - writer: select now()
    save: time
  - sleep: 1ms
  - writer: insert into t values (4); select pg_create_restore_point('four')
  - writer: insert into t values (5); select pg_current_wal_lsn()
    save: lsn
  - writer: insert into t values (6); select pg_walfile_name(pg_switch_wal())
    save: segment
  - writer: select last_archived_wal >= :'segment' from pg_stat_archiver
    until: {rows: [[t]]}

  - restore: {copy: base}
  - configure: {copy: {recovery_target: immediate}}
  - start: copy
  - expect-log: {copy: recovery stopping after reaching consistency}
  - reader: select max(n), pg_get_wal_replay_pause_state() from t
    expect: {rows: [[1, paused]]}

  - restore: {copy: base}
  - configure: {copy: {recovery_target: "", recovery_target_xid: ":'xid'"}}
  - start: copy
  - expect-log: {copy: recovery stopping after commit of transaction}
  - reader: select max(n) from t
    expect: {rows: [[2]]}

  - restore: {copy: base}
  - configure: {copy: {recovery_target_xid: "", recovery_target_name: four}}
  - start: copy
  - expect-log: {copy: recovery stopping at restore point "four"}
  - reader: select max(n) from t
    expect: {rows: [[4]]}

  # A target that is set to an empty string again does not count.
  - restore: {copy: base}
  - configure: {copy: {recovery_target_name: "", recovery_target_time: ":'time'"}}
  - start: copy
  - expect-log: {copy: recovery stopping before commit of transaction}
  - reader: select max(n) from t
    expect: {rows: [[3]]}

  - restore: {copy: base}
  - configure: {copy: {recovery_target_time: "", recovery_target_lsn: ":'lsn'"}}
  - start: copy
  - expect-log: {copy: recovery stopping after WAL location (LSN)}
  - reader: select max(n) from t
    expect: {rows: [[5]]}

  - restore: {copy: base}
  - configure: {copy: {recovery_target_name: missing}}
  - start: copy
    expect: {message: multiple recovery targets specified}

  - configure: {copy: {recovery_target_lsn: "", walsim.standby_mode: off}}
  - start: copy
    expect: {message: recovery ended before configured recovery target was reached}
