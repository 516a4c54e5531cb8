description: A subscription is created, disabled, refreshed and dropped.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - writer: insert into t values (1, 10); insert into u values (1, 10); create publication pb for table t
  - admin: create subscription sub connection 'primary' publication pb
    expect: {error: "42P01"}
  - admin: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - admin: create subscription sub connection 'host=primary dbname=postgres' publication pb
  - admin: create subscription sub connection 'primary' publication pb
    expect: {error: "42710"}
  - catch-up: subscriber
  - admin: alter subscription sub disable
  - writer: truncate t; insert into t values (2, 20)
  - admin: select * from t
    expect: {rows: [[1, 10]]}
  - admin: alter subscription sub refresh publication
    expect: {error: "55000"}
  - admin: alter subscription sub enable
  - catch-up: subscriber
  - writer: alter publication pb set table u
  - admin: alter subscription sub refresh publication with (copy_data = false)
  - writer: insert into t values (3, 30); insert into u values (3, 30); delete from u where id = 1
  - catch-up: subscriber
  - admin: select * from t; select * from u; select srsubstate from pg_subscription_rel
  - admin: select subname, subenabled, subtwophasestate from pg_subscription
    expect: {rows: [[sub, true, d]]}
  - admin: drop subscription sub
  - writer: select count(*) from pg_replication_slots
    expect: {rows: [[0]]}
