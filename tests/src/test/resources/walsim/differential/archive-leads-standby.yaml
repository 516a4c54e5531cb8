description: A disconnected standby catches up from the archive, and starts on a later timeline than its upstream.
quiesce: true
settings: {archive_mode: on, walsim.archive_to: wal, walsim.restore_from: wal}
nodes: {primary: {}, standby: {upstream: primary}, second: {upstream: primary}}
sessions: {writer: primary}
steps:
  - disconnect: standby
  - writer: create table t (id bigint primary key, value bigint); select pg_switch_wal() is not null
  - catch-up: standby
  - connect: standby
  - stop: standby
  - promote: second
  - start: standby
