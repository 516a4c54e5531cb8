description: A cascaded standby whose promotion began first has confirmed none of the later commits, though its upstream is promoted before it ends.
nodes:
  primary: {settings: {synchronous_standby_names: "*"}}
  standby: {upstream: primary}
  second: {upstream: standby}
sessions: {setup1: primary, writer2: primary, writer3: primary, reader1: second}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint); insert into u select g, 0 from generate_series(1, 12) g
  - reader1: begin isolation level repeatable read; declare c cursor for select * from t order by id desc
  - writer2: drop table t
  - promote: second
  - writer3: update u set value = value + 1 where id between 8 and 13
  - promote: standby
  - reader1: commit
