description: A conflict cancels a running statement, but terminates a session that is idle or inside a savepoint.
settings: {max_standby_streaming_delay: 200ms}
sessions: {writer: primary, running: standby, idle: standby, nested: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 0)
  - catch-up: standby
  - running: select pg_sleep(50)
    expect: waits
  - idle: begin isolation level repeatable read; select count(*) from orders
  # An error would roll back only the savepoint, and the snapshot would remain.
  - nested: begin isolation level repeatable read; savepoint s; select pg_sleep(50)
    expect: waits
  - writer: update orders set value = 1
  - writer: vacuum orders
  - catch-up: standby
  - await: running
    expect: {error: "40001", message: canceling statement}
  - await: nested
    expect: {error: "40001", message: terminating connection}
  - idle: commit
    expect: {error: "40001", message: terminating connection}
