description: A session locks a table in the moment that recovery ends.
nodes:
  primary: {}
  subscriber: {}
sessions: {admin1: subscriber, blocker1: subscriber}
expect: any
steps:
  - admin1: create table t (id bigint primary key, value bigint)
  - admin1: create subscription sub connection 'primary' publication steady with (two_phase = true)
  - crash: subscriber
  - race:
      - - catch-up: subscriber
        - blocker1: begin; lock table t
      - - start: subscriber
