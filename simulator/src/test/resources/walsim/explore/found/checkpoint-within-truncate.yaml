description: A standby's start lies between a statement's lock and its end, and the standby opens at a shutdown checkpoint.
settings:
  walsim.log_standby_snapshots: off
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, writer1: primary, reader1: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - race:
      - - writer1: begin; truncate t; prepare transaction 'p1'
      - - start: standby
  - stop: primary
  - reader1: select * from t order by id desc
