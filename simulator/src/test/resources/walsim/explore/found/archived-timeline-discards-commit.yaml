description: A synchronous standby restarts onto an archived timeline that forks before a commit it confirmed.
settings:
  archive_mode: always
  walsim.archive_to: wal
  walsim.restore_from: wal
nodes:
  primary: {settings: {synchronous_standby_names: "*"}}
  standby: {upstream: primary}
  second: {upstream: standby}
sessions: {setup1: primary, writer2: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - promote: second
  - writer2: insert into t select g, 0 from generate_series(25, 26) g
  - crash: standby
  - start: standby
  - promote: standby
