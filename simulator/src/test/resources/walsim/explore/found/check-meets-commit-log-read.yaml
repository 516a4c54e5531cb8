description: A check may look at a page of the commit log while a query is reading it in.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, reader1: standby, reader2: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - start: standby
  - race:
      - - reader2: select * from t
      - - promote: standby
      - - reader1: select * from t
