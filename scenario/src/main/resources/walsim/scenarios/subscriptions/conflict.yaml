description: A duplicate key on the subscriber stops the apply worker, until that row is deleted.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint); create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint)
  - admin: create subscription sub connection 'primary' publication pb with (two_phase, copy_data = false)
  - admin: select subtwophasestate from pg_subscription
    expect: {rows: [[e]]}
  - admin: alter subscription sub refresh publication
    expect: {message: not allowed when two_phase is enabled}
  - admin: insert into t values (2, 0)
  - writer: insert into t values (1, 10), (2, 20)
  - catch-up: subscriber
    expect: {error: "23505"}
  - admin: delete from t where id = 2
  - sleep: 500ms
  - catch-up: subscriber
  - admin: select * from t
    expect: {rows: [[1, 10], [2, 20]]}
  - writer: alter publication pb add table u; insert into u values (1, 1)
  - catch-up: subscriber
    expect: {error: "55000", message: target relation "public.u" does not exist}
