description: A crash of either side loses no change, and applies none twice.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id bigint primary key, value bigint); insert into t select g, 0 from generate_series(1, 100) g
  - writer: create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint)
  - admin: create subscription sub connection 'primary' publication pb with (two_phase)
  - catch-up: subscriber
  - writer: insert into t values (101, 1); begin; delete from t where id <= 50; prepare transaction 'p1'
  - crash: subscriber
  - writer: insert into t values (102, 1)
  - start: subscriber
  - catch-up: subscriber
  - writer: insert into t values (103, 1)
  - crash: primary
  - start: primary
  - writer: commit prepared 'p1'; update t set value = value + 1
  - disconnect: subscriber
  - writer: insert into t values (104, 1)
  - catch-up: subscriber
    expect: waits
  - connect: subscriber
  - await: subscriber
  - admin: select count(*), sum(value) from t
    expect: {rows: [[54, 57]]}
