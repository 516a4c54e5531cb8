description: A cascading standby that the archive has taken past its upstream waits for that upstream without an error, and then streams again.
min-postgres-version: 19
nodes:
  primary: {settings: {archive_mode: on, walsim.archive_to: wal}}
  middle: {upstream: primary}
  last: {upstream: middle, settings: {walsim.restore_from: wal}}
sessions: {writer: primary, relay: middle, reader: last}
steps:
  - writer: create table t (n int); insert into t values (1)
  - catch-up: last
  - disconnect: middle
  - stop: last
  - writer: insert into t values (2); select pg_walfile_name(pg_switch_wal())
    save: segment
  - writer: select last_archived_wal >= :'segment' from pg_stat_archiver
    until: {rows: [[t]]}
  - start: last
  - reader: select count(*) from t
    until: {rows: [[2]]}
  - relay: select count(*) from t
    expect: {rows: [[1]]}
  - reader: select wait_event from pg_stat_activity where backend_type = 'walreceiver'
    until: {rows: [[WalReceiverUpstreamCatchup]]}
  - expect-no-log: {last: ERROR}
  - connect: middle
  - relay: select count(*) from pg_stat_replication
    until: {rows: [[1]]}
  - writer: insert into t values (3)
  - catch-up: last
  - reader: select count(*) from t
    expect: {rows: [[3]]}
