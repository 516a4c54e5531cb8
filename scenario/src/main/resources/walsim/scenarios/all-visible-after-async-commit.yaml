description: A vacuum that directly follows an asynchronous commit marks a page all-visible, which cancels an older snapshot.
settings: {max_standby_streaming_delay: 0}
sessions: {writer: primary, reader: standby}
quiesce: true
steps:
  - writer: create table t (id bigint primary key)
  - catch-up: standby
  - reader: begin isolation level repeatable read; select * from t
  - writer: insert into t values (1)
  # A transaction that has written no WAL commits asynchronously.
  - writer: select pg_current_xact_id() is null; vacuum t
  - catch-up: standby
  - reader: select * from t
    expect: {error: "40001"}
