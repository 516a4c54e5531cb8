description: A standby restores a segment from before a crash of its primary, after the delivery of later WAL.
settings:
  archive_mode: always
  walsim.archive_to: wal
  walsim.restore_from: wal
  recovery_min_apply_delay: 80ms
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, writer1: primary, writer2: primary, operator1: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - fill-disk: standby
  - writer2: insert into t values (36, 0)
  - start: standby
  - operator1: select pg_switch_wal()
  - crash: primary
  - start: primary
  - writer1: insert into t values (50, 0)
  - converge: rollback
