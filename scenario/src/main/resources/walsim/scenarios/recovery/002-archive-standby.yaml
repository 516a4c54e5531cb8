description: A standby without an upstream replays exactly the archived segments, and a later standby finds the timeline of its promotion in the archive.
settings: {archive_mode: on, walsim.archive_to: wal, walsim.restore_from: wal}
nodes: {primary: {}, first: {}, second: {}}
sessions: {writer: primary, reader: first, other: second}
steps:
  - backup: {base: primary}
  - restore: {first: base}
  - start: first
  - writer: create table t (n int); insert into t select generate_series(1, 100); checkpoint
  - writer: select pg_switch_wal()
  # These rows are in a segment that is not complete.
  - writer: insert into t select generate_series(101, 200)
  - catch-up: first
  - reader: select count(*) from t
    expect: {rows: [[100]]}
  - promote: first
  - reader: select count(*) from pg_stat_archiver where archived_count > 0
    until: {rows: [[1]]}
  - reader: select pg_switch_wal()
  - restore: {second: base}
  - start: second
  - expect-log: {second: restored log file "00000002.history" from archive}
  - catch-up: second
  - promote: second
  - expect-log: {second: "selected new timeline ID: 3"}
  # The promotion is permanent.
  - restart: second
  - other: select pg_is_in_recovery(), count(*) from t
    expect: {rows: [[f, 100]]}
