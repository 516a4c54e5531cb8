description: A session waits for a prepared transaction of a subscription that is disabled.
nodes:
  primary: {}
  subscriber: {}
sessions: {admin1: subscriber, blocker1: subscriber, setup1: primary, writer1: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint); create publication steady for table t, u
  - admin1: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - admin1: create subscription sub connection 'primary' publication steady with (two_phase = true)
  - writer1: begin; insert into t select g, 0 from generate_series(15, 17) g; prepare transaction 'p1'
  - blocker1: begin; lock table t
  - admin1: alter subscription sub disable
  - converge: commit
