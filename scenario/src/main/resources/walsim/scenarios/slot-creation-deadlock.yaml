description: Replay waits for the snapshot of a statement that creates a slot, and that statement for a record that replay has not reached.
variants: [snapshot-wait-deadlock-undetected]
walsim-only: PostgreSQL 16 and later wait indefinitely, as the variant does.
min-postgres-version: 16
settings: {max_standby_streaming_delay: -1}
sessions: {writer: primary, consumer: standby}
steps:
  - writer: create table t (id int primary key); insert into t values (1)
  - catch-up: standby
  - consumer: select slot_name from pg_create_logical_replication_slot('s', 'pgoutput')
    expect: waits
  # Replay blocks at this prune record, and never reaches the running-xacts record that follows it.
  - writer: delete from t; vacuum (truncate false) t
  - log-snapshot: primary
  - await: consumer
    expect: {error: "40001"}
  - catch-up: standby
