description: Without a slot, feedback protects a snapshot only while the standby is connected.
settings:
  hot_standby_feedback: "on"
  max_standby_streaming_delay: 200ms
  max_standby_archive_delay: 200ms
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders select g, 0 from generate_series(1, 10) g
  - catch-up: standby
  - reader: begin isolation level repeatable read; select count(*) from orders
  - catch-up: standby
  # The feedback xmin is stored in the WAL sender's process entry, and is cleared when that exits.
  - disconnect: standby
  - writer: update orders set value = 1
  - writer: vacuum orders
  - connect: standby
  - catch-up: standby
  - reader: select sum(value) from orders
    expect: {error: "40001", message: row versions that must be removed}
