description: A standby that is promoted around a restartpoint recovers from the crash of a backend.
sessions: {writer: primary, admin: standby, victim: standby}
steps:
  - writer: create table t (n int); checkpoint; insert into t values (1); select pg_switch_wal()
  - catch-up: standby
  - stop: primary
  - race:
      - - admin: checkpoint
      - - promote: standby
  - victim: select 1
  - kill: victim
  - admin: select count(*) from t
    expect: {rows: [[1]]}
