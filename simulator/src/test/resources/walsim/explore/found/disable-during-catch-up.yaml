description: A subscription is disabled while a catch-up waits for it.
nodes:
  primary: {}
  subscriber: {}
sessions: {admin1: subscriber, setup1: primary, writer1: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint); create publication steady for table t, u
  - admin1: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - admin1: create subscription sub connection 'primary' publication steady with (two_phase = true)
  - disconnect: subscriber
  - writer1: insert into t select g, 0 from generate_series(16, 21) g
  - catch-up: subscriber
  - admin1: alter subscription sub disable
