description: A standby of a promoted standby has confirmed none of the old primary's commits, and may lack them.
settings:
  walsim.send_delay: 30ms
nodes:
  primary: {settings: {synchronous_standby_names: "*"}}
  standby: {upstream: primary}
  second: {upstream: standby}
  subscriber: {}
sessions: {admin1: subscriber, setup1: primary, writer1: primary, writer2: primary}
expect: any
steps:
  - setup1: set synchronous_commit = local; create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint); create table v (id bigint primary key, value bigint); create publication steady for table t
  - admin1: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint); create table v (id bigint primary key, value bigint)
  - admin1: create subscription sub connection 'primary' publication steady with (two_phase = true)
  - crash: primary
  - start: primary
  - writer2: insert into v values (7, 0)
  - writer2: delete from v where id between 7 and 10; vacuum v
  - writer1: insert into v select g, 0 from generate_series(29, 31) g
  - promote: standby
  - promote: second
