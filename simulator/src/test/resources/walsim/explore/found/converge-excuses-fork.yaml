description: A standby dies as it finds that it is past its upstream's fork.
nodes:
  primary: {}
  standby: {upstream: primary}
  second: {upstream: primary}
sessions: {setup1: primary, writer1: primary, writer3: primary, reader1: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); insert into t select g, 0 from generate_series(1, 12) g
  - writer1: delete from t where id between 8 and 14
  - reader1: begin isolation level repeatable read; declare c cursor for select * from t; fetch 4 from c
  - race:
      - - writer3: vacuum (truncate false) t
      - - backup: second
        - promote: standby
  - follow: {second: standby}
  - converge: commit
