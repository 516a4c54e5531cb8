description: A target on timeline 1 is found in the first segment of timeline 2. Timeline 3 then forks off timeline 1, and another recovery follows it.
settings: {archive_mode: on, walsim.archive_to: wal}
nodes:
  primary: {}
  standby: {upstream: primary, settings: {archive_mode: always}}
  first:
    settings: {walsim.restore_from: wal, walsim.standby_mode: off, recovery_target_name: one, recovery_target_action: promote}
  second: {settings: {walsim.restore_from: wal, walsim.standby_mode: off}}
sessions: {writer: primary, on-standby: standby, on-first: first, on-second: second}
steps:
  - backup: {base: primary}
  - writer: create table t (n int); insert into t values (1); select pg_create_restore_point('one'); insert into t values (2)
  - catch-up: standby
  - on-standby: select max(n) from t
    expect: {rows: [[2]]}
  # The primary never archives this segment.
  - crash: primary
  - promote: standby
  - on-standby: select pg_switch_wal()
  - stop: standby
  - restore: {first: base}
  - start: first
  - expect-log: {first: "selected new timeline ID: 3"}
  - on-first: select max(n) from t
    expect: {rows: [[1]]}
  - on-first: insert into t values (3)
  - on-first: select archived_count > 0 from pg_stat_archiver
    until: {rows: [[t]]}
  # A clean shutdown archives the last segment.
  - stop: first
  - restore: {second: base}
  - start: second
  - on-second: select * from t order by n
    expect: {rows: [[1], [3]]}
