description: Two operators start one node, and it runs once.
nodes:
  primary: {}
  subscriber: {}
sessions: {admin1: subscriber, setup1: primary, admin2: primary, writer1: primary, writer2: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); create publication steady for table t
  - admin1: create table t (id bigint primary key, value bigint)
  - admin1: create subscription sub connection 'primary' publication steady with (two_phase = false)
  - fill-disk: subscriber
  - writer1: insert into t values (16, 0)
  - race:
      - - writer2: vacuum (truncate false) t
      - - admin2: vacuum t
      - - start: subscriber
        - start: subscriber
  - converge: commit
