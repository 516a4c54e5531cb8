description: A commit under remote_write returns before the standby flushes it, so a power failure of both nodes loses it.
walsim-only: It suspends the WAL receiver between its write and its flush.
nodes:
  primary: {settings: {synchronous_standby_names: standby}}
  standby: {upstream: primary}
sessions: {writer: primary, durable: primary, reader: standby}
steps:
  - writer: create table t (n int primary key)
  - catch-up: standby
  - hold: standby/wal-receiver at receiver-wrote-wal
  - writer: set synchronous_commit = remote_write; insert into t values (1)
  - durable: insert into t values (2)
    expect: waits
  - crash: primary
  - await: durable
    expect: {error: "08006"}
  - crash: standby
  - start: standby
  - promote: standby
  - reader: select count(*) from t
    expect: {rows: [[0]]}
