description: A PREPARE that is sent with its commit is resent after a crash between the two, and is not applied twice.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id bigint primary key, value bigint); create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint)
  - hold: subscriber/sync-worker at sync-copy-committed
  - admin: create subscription sub connection 'primary' publication pb with (two_phase)
  - writer: begin; insert into t values (1, 10); prepare transaction 'p1'
  - release: subscriber/sync-worker
  - catch-up: subscriber
  - hold: subscriber/apply-worker at apply-transaction-ended
  - writer: commit prepared 'p1'
  - admin: select count(*) from pg_prepared_xacts
    expect: {rows: [[1]]}
  - crash: subscriber
  - start: subscriber
  - catch-up: subscriber
  - admin: select * from t
    expect: {rows: [[1, 10]]}
