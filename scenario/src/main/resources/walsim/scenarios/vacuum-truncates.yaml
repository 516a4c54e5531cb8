description: Feedback does not protect a reader from the lock with which vacuum truncates a table.
settings: {hot_standby_feedback: "on", max_standby_streaming_delay: 200ms}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders select g, 0 from generate_series(1, 500) g
  - writer: delete from orders where id > 100
  - catch-up: standby
  # The reader keeps no snapshot, only its AccessShareLock.
  - reader: begin; select count(*) from orders
  - writer: vacuum (truncate false) orders
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {rows: [[100]]}
  - catch-up: standby
  - writer: vacuum orders
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {error: "40001", message: relation lock for too long}
