description: While a table's copy is blocked on the subscriber, its transaction on the publisher keeps the table's lock. A change that the apply worker skips also waits for its lock.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber, blocker: subscriber}
steps:
  - writer: create table t (id int primary key); insert into t values (1), (2); create publication pb for table t
  - admin: create table t (id int primary key)
  - blocker: begin; insert into t values (1)
  - admin: create subscription sub connection 'primary' publication pb
  - admin: select count(*) from pg_locks where not granted
    until: {rows: [[1]]}
  - writer: truncate t; insert into t values (3)
    expect: waits
  - blocker: rollback
  - await: writer
  - catch-up: subscriber
  - admin: select id from t
    expect: {rows: [[3]]}
  - admin: create table u (id int primary key)
  - writer: create table u (id int primary key); alter publication pb add table u
  - blocker: begin; select * from u
  - writer: insert into u values (1); truncate u
  - admin: select mode from pg_locks where not granted
    until: {rows: [[AccessExclusiveLock]]}
  - blocker: rollback
  - catch-up: subscriber
