description: SQL functions pause, resume and promote a standby, and its views and log show a lock conflict.
settings: {log_recovery_conflict_waits: on, deadlock_timeout: 10ms, max_standby_streaming_delay: -1}
sessions: {writer: primary, reader: standby, admin: standby}
steps:
  - writer: create table t (id int primary key); insert into t values (1)
  - catch-up: standby
  - admin: select pg_current_wal_lsn()
    expect: {error: 55000}
  - admin: select txid_current()
    expect: {error: 25006}
  - admin: select pg_wal_replay_pause()
  - admin: select pg_get_wal_replay_pause_state()
    until: {rows: [[paused]]}
  - writer: begin; insert into t values (2); select txid_current()
    save: xid
  - writer: commit; select pg_current_wal_flush_lsn()
    save: lsn
  - admin: select pg_last_wal_receive_lsn() >= :'lsn', pg_last_wal_replay_lsn() < :'lsn', status from pg_stat_wal_receiver
    until: {rows: [[true, true, streaming]]}
  - writer: select application_name, replay_lsn < flush_lsn from pg_stat_replication
    until: {rows: [[standby, true]]}
  - admin: select pg_wal_replay_resume()
  - catch-up: standby
  - admin: select txid_status(:'xid'), pg_last_xact_replay_timestamp() is not null
    expect: {rows: [[committed, true]]}
  - reader: begin; select * from t
  - writer: begin; lock table t; commit
  - expect-log: {standby: recovery still waiting after}
  - admin: select mode, granted from pg_locks where relation = 't'::regclass order by granted
    until: {rows: [[AccessExclusiveLock, false], [AccessShareLock, true]]}
  - reader: commit
  - expect-log: {standby: recovery finished waiting after}
  - catch-up: standby
  - reader: begin; show transaction_read_only
  - admin: select pg_promote()
    expect: {one-of: [waits, {rows: [[true]]}]}
  - await: admin
  - reader: select current_setting('transaction_read_only'), pg_is_in_recovery()
    expect: {rows: [["on", false]]}
  - admin: insert into t values (3); select count(*) from t
    expect: {rows: [[3]]}
