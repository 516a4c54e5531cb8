description: A node on one timeline 2 is told to follow another timeline 2, which began at the same LSN and time.
nodes:
  primary: {}
  standby: {upstream: primary}
  second: {upstream: standby}
sessions: {setup1: primary, writer4: second, probe3: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); insert into t select g, 0 from generate_series(1, 3) g
  - promote: second
  - writer4: delete from t
  - promote: standby
  - rewind: {primary: standby}
  - rewind: {primary: second}
  - probe3: select * from t
