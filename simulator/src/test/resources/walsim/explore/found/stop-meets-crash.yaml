description: A node crashes while an operator is ending its sessions.
settings:
  walsim.max_keys_per_page: 4
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, admin1: primary, writer1: primary, reader1: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); insert into t select g, 0 from generate_series(1, 200) g
  - writer1: begin; insert into t select g, 0 from generate_series(201, 203) g; prepare transaction 'p1'
  - writer1: insert into t select g, 0 from generate_series(203, 206) g
  - race:
      - - stop: primary
        - tear: primary
      - - reader1: select * from t where id between 183 and 215 order by id desc
      - - admin1: checkpoint
  - converge: rollback
