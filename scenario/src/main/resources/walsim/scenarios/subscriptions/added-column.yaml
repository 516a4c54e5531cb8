description: A column that only the publisher has stops the subscriber until it is added there too, also within a prepared transaction.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id int primary key); insert into t values (1); create publication pb for table t
  - admin: create table t (id int primary key)
  - admin: create subscription sub connection 'primary' publication pb with (two_phase)
  - catch-up: subscriber
  - writer: begin; insert into t values (2); alter table t add column a text; alter table t add column b int default 7; insert into t values (3, 'x', 8); prepare transaction 'p'
  - catch-up: subscriber
    expect: {error: "55000", message: 'logical replication target relation "public.t" is missing replicated columns: "a", "b"'}
  - admin: alter subscription sub disable; alter table t add column b int default 7; alter table t add column a text; alter subscription sub enable
  - admin: select count(*) from pg_prepared_xacts
    until: {rows: [[1]]}
  - writer: commit prepared 'p'; update t set a = 'y' where id = 1
  - catch-up: subscriber
  - admin: select id, a, b from t order by id
    expect: {rows: [[1, y, 7], [2, null, 7], [3, x, 8]]}
