description: With a delay of -1 no query is cancelled, so one reader blocks replay and then a promotion.
settings: {max_standby_streaming_delay: -1, max_standby_archive_delay: -1}
sessions: {writer: primary, reader: standby, admin: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders select g, 0 from generate_series(1, 10) g
  - catch-up: standby
  - reader: begin isolation level repeatable read; select count(*) from orders
  - writer: update orders set value = 1
  - writer: vacuum orders
  - catch-up: standby
    expect: waits
  - promote: standby
    expect: waits
  - admin: select pg_is_in_recovery()
    expect: {rows: [[t]]}
  - reader: select sum(value) from orders; commit
    expect: {rows: [[0]]}
  - await: standby
  - await: standby
  - admin: select pg_is_in_recovery()
    expect: {rows: [[f]]}
