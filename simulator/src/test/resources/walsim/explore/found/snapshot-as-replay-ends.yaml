description: A snapshot is taken after a promotion's last record, when the old primary's open transactions are dead.
nodes:
  primary: {}
  second: {upstream: primary}
sessions: {setup1: primary, admin1: primary, writer2: primary, writer3: primary, reader1: second}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - writer3: begin; lock table t
  - writer2: begin; lock table t
  - admin1: checkpoint
  - reader1: select * from t order by id desc
  - race:
      - - promote: second
      - - writer3: commit
