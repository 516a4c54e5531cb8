description: A standby's first running-xacts record is older than its checkpoint's next xid.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, writer1: primary, reader1: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - race:
      - - log-snapshot: primary
      - - start: standby
      - - writer1: insert into t select g, 0 from generate_series(19, 24) g
        - writer1: begin; insert into t select g, 0 from generate_series(29, 34) g
  - reader1: select * from t
