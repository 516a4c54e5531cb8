description: With feedback, vacuum keeps the rows that a standby's snapshot can see.
settings: {hot_standby_feedback: "on", max_standby_streaming_delay: -1}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders select g, 0 from generate_series(1, 10) g
  - catch-up: standby
  - reader: begin isolation level repeatable read; select count(*) from orders
  # catch-up also waits until the primary has received the reader's xmin.
  - catch-up: standby
  - writer: update orders set value = 1
  - writer: vacuum orders
  # No prune record is written, so replay has nothing to wait for.
  - catch-up: standby
  - reader: select sum(value) from orders
    expect: {rows: [[0]]}
