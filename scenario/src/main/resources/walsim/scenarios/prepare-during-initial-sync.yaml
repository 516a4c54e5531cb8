description: A transaction is prepared while the initial sync ends and two-phase decoding is enabled.
nodes:
  primary:
  subscriber:
sessions: {writer: primary, owner: primary, admin: subscriber, blocker: subscriber}
steps:
  - owner: create table t (id bigint primary key, value bigint)
  - owner: insert into t values (1, 10); create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint)
  # After creating its slot, the table copy waits for the transaction that inserted this row.
  - blocker: begin; insert into t values (1, 0)
  - admin: create subscription sub connection 'primary' publication pb with (two_phase)
  - writer: begin
  - catch-up: subscriber
    expect: waits
  - race:
      - - blocker: rollback
      - - writer: insert into t values (2, 20); prepare transaction 'p1'
  - await: subscriber
  - writer: commit prepared 'p1'
  - catch-up: subscriber
  - admin: select id from t
    expect: {rows: [[1], [2]]}
  - admin: select count(*) from pg_prepared_xacts
    expect: {rows: [[0]]}
