description: A backup ends while its node is being started from the older files.
settings:
  walsim.max_keys_per_page: 4
  deadlock_timeout: 20ms
  walsim.snapshot_interval: 70ms
  checkpoint_timeout: 120ms
nodes:
  primary: {}
  standby: {upstream: primary}
  second: {upstream: standby}
sessions: {setup1: primary, admin1: primary, writer1: primary, reader1: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); insert into t select g, 0 from generate_series(1, 18) g
  - writer1: begin isolation level repeatable read; lock table t
  - writer1: commit
  - reader1: begin; declare c cursor for select * from t order by id desc
  - race:
      - - start: second
      - - log-snapshot: primary
      - - writer1: begin
        - writer1: lock table t; commit
  - writer1: update t set value = value + 1 where id between 13 and 15
  - race:
      - - stop: second
        - backup: second
        - start: second
      - - admin1: vacuum
  - converge: rollback
