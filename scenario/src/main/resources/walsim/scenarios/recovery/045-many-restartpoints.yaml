description: Archive recovery passes a checkpoint in each of many segments, and pauses at its target LSN.
nodes:
  primary: {settings: {archive_mode: on, walsim.archive_to: wal}}
  copy: {settings: {walsim.restore_from: wal, recovery_target_action: pause, wal_keep_size: 0}}
sessions: {writer: primary, reader: copy}
steps:
  - backup: {base: primary}
  - writer: checkpoint; select pg_switch_wal()
    repeat: 20
  - writer: create table t (n int); select pg_current_wal_lsn()
    save: lsn
  - writer: select pg_switch_wal()
  - stop: primary
  - restore: {copy: base}
  - configure: {copy: {recovery_target_lsn: ":'lsn'"}}
  - start: copy
  - reader: select pg_last_wal_replay_lsn() >= :'lsn', pg_get_wal_replay_pause_state()
    expect: {rows: [[t, paused]]}
  - stop: copy
