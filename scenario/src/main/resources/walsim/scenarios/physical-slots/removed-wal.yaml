description: Without a slot, a checkpoint removes the WAL that a stopped standby needs.
nodes:
  primary: {settings: {wal_keep_size: 0}}
  standby: {upstream: primary}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (n int)
  - catch-up: standby
  - stop: standby
  - writer: insert into t values (1); select pg_switch_wal() is not null; insert into t values (2); checkpoint
  - start: standby
  - expect-log: {standby: has already been removed}
  - reader: select count(*) from t
    expect: {rows: [[0]]}
