description: A paused standby receives WAL and replays none, until it is resumed or promoted.
sessions: {writer: primary, admin: standby}
steps:
  - writer: create table t (n int)
  - admin: select pg_get_wal_replay_pause_state()
    expect: {rows: [[not paused]]}
  - admin: select pg_wal_replay_pause()
  - writer: insert into t values (1)
  - admin: select pg_get_wal_replay_pause_state()
    until: {rows: [[paused]]}
  - admin: select pg_last_wal_receive_lsn()
    save: received
  - admin: select pg_last_wal_replay_lsn()
    save: replayed
  - writer: insert into t values (2)
  - admin: select pg_last_wal_receive_lsn() > :'received'
    until: {rows: [[t]]}
  - admin: select pg_last_wal_replay_lsn() = :'replayed'
    expect: {rows: [[t]]}
  - admin: select pg_wal_replay_resume()
  - admin: select pg_get_wal_replay_pause_state(), pg_last_wal_replay_lsn() > :'replayed'
    until: {rows: [[not paused, t]]}
  - admin: select pg_wal_replay_pause()
  - writer: insert into t values (3)
  - admin: select pg_get_wal_replay_pause_state()
    until: {rows: [[paused]]}
  - promote: standby
  - admin: select pg_is_in_recovery()
    expect: {rows: [[f]]}
