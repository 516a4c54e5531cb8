description: A prepare waits for a synchronous subscriber that is committing its copy.
variants: [two-phase-spool-file, two-phase-spool-early-ack, two-phase-without-start-lsn]
nodes:
  primary:
    settings: {synchronous_standby_names: "*"}
  subscriber:
sessions: {writer: primary, owner: primary, admin: subscriber}
steps:
  - owner: set synchronous_commit = local; create table t (id bigint primary key, value bigint)
  - owner: insert into t values (1, 10); create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint)
  - hold: subscriber/sync-worker at sync-slot-created
  - admin: create subscription sub connection 'primary' publication pb with (two_phase)
  - writer: begin; insert into t values (2, 20)
  - race:
      - - release: subscriber/sync-worker
        - hold: subscriber/sync-worker at sync-copy-committed
      - - writer: prepare transaction 'p1'
  - writer: commit prepared 'p1'
  - release: subscriber/sync-worker
  - catch-up: subscriber
  - admin: select id from t
    expect: {rows: [[1], [2]]}
