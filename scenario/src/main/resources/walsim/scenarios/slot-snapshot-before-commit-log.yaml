description: The slot of a table's initial copy becomes consistent while a transaction commits.
variants: [slot-snapshot-before-commit-log]
nodes: {primary: {}, subscriber: {}}
sessions: {first: primary, second: primary, committer: primary, admin: subscriber}
steps:
  - first: create table t (id bigint primary key, value bigint); create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint); create subscription sub connection 'primary' publication pb with (enabled = false)
  # The slot waits for two generations of transactions, and its snapshot lists the third.
  - first: begin; insert into t values (1, 10)
  - admin: alter subscription sub enable
  - sleep: 1s
  - second: begin; insert into t values (2, 20)
  # The breakpoints of the workers only reduce the number of schedules.
  - hold: subscriber/apply-worker at apply-transaction-ended
  - hold: subscriber/sync-worker at sync-slot-created
  - first: commit
  - committer: begin; insert into t values (3, 30)
  - hold: primary/logical-sender at standby-snapshot-locks-logged
  - second: commit
  - race:
      - - release: primary/logical-sender
      - - committer: commit
  - release: subscriber/apply-worker
  - release: subscriber/sync-worker
  - catch-up: subscriber
  - admin: select id from t
    expect: {rows: [[1], [2], [3]]}
