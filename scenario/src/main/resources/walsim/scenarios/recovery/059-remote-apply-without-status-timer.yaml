description: A standby that sends no periodic status still confirms a remote_apply commit.
nodes:
  primary: {settings: {synchronous_standby_names: "*", synchronous_commit: local}}
  standby: {upstream: primary, settings: {wal_receiver_status_interval: 0}}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (n int)
  - writer: select count(*) from pg_stat_replication where state = 'streaming' and sync_state = 'sync' and flush_lsn is not null
    until: {rows: [[1]]}
  - writer: set synchronous_commit = remote_apply; insert into t values (1)
  - reader: select count(*) from t
    expect: {rows: [[1]]}
