description: A standby exits after it has truncated a file, and a query runs as soon as it has restarted.
variants: [truncate-before-min-recovery-point]
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id bigint); insert into t values (1), (2)
  # The rows precede the standby's redo LSN, so only its file has them.
  - start: standby
  - writer: create table filler (id bigint)
  - writer: delete from t
  - writer: vacuum t
  - catch-up: standby
  # Only the process exits, so the truncation persists although it was not forced.
  - fill-disk: standby
  - writer: insert into filler values (1)
  - sleep: 100ms
  # The delay stops replay at the first commit after the minimum recovery point.
  - configure: {standby: {recovery_min_apply_delay: 10s}}
  - start: standby
  - reader: select count(*) from t
    expect: {one-of: [{rows: [[0]]}, {rows: [[2]]}]}
