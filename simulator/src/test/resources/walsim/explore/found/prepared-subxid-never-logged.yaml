description: Only its PREPARE record names a subtransaction, which is still running in a snapshot during promotion.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, writer1: primary, reader2: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - writer1: begin; lock table u; savepoint s; lock table u; prepare transaction 'p1'
  - race:
      - - promote: standby
      - - reader2: select * from t where id between 183 and 211 order by id desc
