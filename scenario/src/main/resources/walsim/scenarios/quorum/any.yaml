description: Under ANY 2 of three standbys, commits wait only while two are down, and a reload releases them.
nodes:
  primary: {}
  a: {upstream: primary}
  b: {upstream: primary}
  c: {upstream: primary}
sessions: {writer: primary, admin: primary}
steps:
  - admin: create table t (n int primary key)
  - admin: alter system set synchronous_standby_names = 'any 0 (a)'
    expect: {error: "22023", message: must be greater than zero}
  - admin: alter system set synchronous_standby_names = 'any (a)'
    expect: {error: "42601"}
  - admin: alter system set synchronous_standby_names = 'ANY 2 (a, "B", c)'; select pg_reload_conf()
  - admin: select count(*) from pg_stat_replication where sync_state = 'quorum'
    until: {rows: [[3]]}
  # A real checkpointer applies the setting for all commits.
  - admin: checkpoint
  - stop: a
  - writer: insert into t values (1)
  - stop: b
  - writer: insert into t values (2)
    expect: waits
  - admin: select count(*) from t
    expect: {rows: [[1]]}
  - admin: alter system reset synchronous_standby_names; select pg_reload_conf()
  - admin: select count(*) from t
    until: {rows: [[2]]}
  - await: writer
