description: A prepared TRUNCATE commits while a scan is in a table whose lock the standby never took.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, writer1: primary, writer2: primary, reader1: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - writer1: begin; truncate t; prepare transaction 'p1'
  - stop: primary
  - start: primary
  - restart: standby
  - reader1: select * from t order by id desc
  - race:
      - - reader1: select * from t
      - - writer2: commit prepared 'p1'
