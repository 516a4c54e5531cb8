description: A delayed standby shows a commit only after recovery_min_apply_delay.
nodes: {primary: {}, standby: {upstream: primary, settings: {recovery_min_apply_delay: 300ms}}}
sessions: {writer: primary, reader: standby}
steps:
  - writer: select clock_timestamp()
    save: began
  - writer: create table t (n int); select pg_current_wal_lsn()
    save: lsn
  - reader: select pg_last_wal_replay_lsn() >= :'lsn'
    until: {rows: [[t]]}
  - reader: select clock_timestamp() - :'began' >= interval '300 ms'
    expect: {rows: [[t]]}
