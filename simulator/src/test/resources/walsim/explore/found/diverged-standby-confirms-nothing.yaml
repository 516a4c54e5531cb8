description: A rewound standby returns to its own timeline through the archive, and its LSN releases no commit.
settings:
  archive_mode: on
  walsim.archive_to: wal
  walsim.restore_from: wal
nodes:
  primary: {settings: {synchronous_standby_names: "ANY 1 (second, standby)"}}
  second: {upstream: primary}
sessions: {setup1: primary, operator1: primary, writer1: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - promote: second
  - rewind: {second: primary}
  - operator1: alter system set synchronous_standby_names = 'FIRST 1 (standby)'; select pg_reload_conf()
  - writer1: insert into t select g, 0 from generate_series(34, 39) g
