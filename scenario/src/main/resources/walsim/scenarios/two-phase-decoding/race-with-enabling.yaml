description: A transaction is prepared while the apply worker restarts as a two-phase one.
variants: [two-phase-spool-file, two-phase-spool-early-ack, two-phase-without-start-lsn]
nodes:
  primary:
  subscriber:
sessions: {writer: primary, owner: primary, admin: subscriber}
steps:
  - owner: create table t (id bigint primary key, value bigint)
  - owner: insert into t values (1, 10); create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint)
  - hold: subscriber/apply-worker at apply-enables-two-phase
  - admin: create subscription sub connection 'primary' publication pb with (two_phase)
  - writer: begin; insert into t values (2, 20)
  - race:
      - - release: subscriber/apply-worker
      - - writer: prepare transaction 'p1'
  - writer: commit prepared 'p1'
  - catch-up: subscriber
  - admin: select id from t
    expect: {rows: [[1], [2]]}
