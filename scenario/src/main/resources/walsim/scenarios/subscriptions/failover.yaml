description: A subscriber's standby has its origin progress and prepared transactions, and resumes from them after promotion.
nodes: {primary: {}, subscriber: {}, spare: {upstream: subscriber}}
sessions: {writer: primary, admin: subscriber, reader: spare}
steps:
  - writer: create table t (id bigint primary key, value bigint); insert into t values (1, 10); create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint)
  - admin: create subscription sub connection 'primary' publication pb with (two_phase)
  - catch-up: subscriber
  - writer: insert into t values (2, 20); begin; insert into t values (3, 30); prepare transaction 'p1'
  - catch-up: subscriber
  - catch-up: spare
  - crash: subscriber
  - writer: commit prepared 'p1'; insert into t values (4, 40)
  - promote: spare
  - catch-up: spare
  - reader: select id from t
    expect: {rows: [[1], [2], [3], [4]]}
