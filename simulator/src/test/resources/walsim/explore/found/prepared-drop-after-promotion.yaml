description: A prepared DROP commits after a promotion, and a cursor predates the lock that the standby never took.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, writer1: primary, reader2: standby, manager1: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint, pad char(300) default '') with (fillfactor = 10)
  - writer1: begin; drop table t; prepare transaction 'p1'
  - restart: primary
  - restart: standby
  - reader2: begin isolation level repeatable read; declare c cursor for select * from t order by id desc
  - promote: standby
  - manager1: commit prepared 'p1'
  - reader2: fetch 2 from c
