description: Transactions that are prepared and finished during the initial sync arrive as plain ones.
variants: [two-phase-spool-file, two-phase-spool-early-ack, two-phase-without-start-lsn]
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
  - catch-up: subscriber
    expect: waits
  - writer: begin; insert into t values (2, 20); prepare transaction 'p1'
  - writer: begin; insert into t values (3, 30); prepare transaction 'p2'
  - writer: commit prepared 'p1'; rollback prepared 'p2'
  - admin: select subtwophasestate from pg_subscription
    expect: {rows: [[p]]}
  - blocker: rollback
  - await: subscriber
  - catch-up: subscriber
  - admin: select id from t
    expect: {rows: [[1], [2]]}
  - admin: select subtwophasestate from pg_subscription
    expect: {rows: [[e]]}
  - admin: select count(*) from pg_prepared_xacts
    expect: {rows: [[0]]}
