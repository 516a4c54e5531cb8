description: A query takes its snapshot at any point during a promotion, while a transaction is prepared.
variants: [promotion-empties-known-xids-early]
sessions: {writer: primary, reader: standby, admin: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - writer: begin; insert into t values (1, 10); prepare transaction 'p'
  - catch-up: standby
  - crash: primary
  - reader: begin isolation level repeatable read
  # Hold the post-promotion checkpoint, which would only increase the number of schedules.
  - hold: standby/checkpointer at checkpoint-begins
  - race:
      - - promote: standby
      - - reader: select pg_is_in_recovery()
  # The first query took the transaction's snapshot, which must never see the prepared row.
  - admin: commit prepared 'p'
  - reader: select count(*) from t
    expect: {rows: [[0]]}
