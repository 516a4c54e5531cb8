description: In a deadlock between a query and replay, the query is cancelled.
settings: {max_standby_streaming_delay: -1, deadlock_timeout: 200ms}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table a (id bigint primary key, value bigint)
  - writer: create table b (id bigint primary key, value bigint)
  - writer: begin; lock table a
  - catch-up: standby
  - reader: begin; select count(*) from b; select count(*) from a
    expect: waits
  # The reader's own deadlock check finds no cycle yet, so the startup process must request another.
  - sleep: 400ms
  - writer: lock table b
  - catch-up: standby
  - await: reader
    expect: {error: "40P01", message: deadlock detected}
