description: A SELECT on the primary prunes a page and causes a snapshot conflict on the standby, with no vacuum.
settings: {max_standby_streaming_delay: 200ms}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  # A page holds 185 rows, and a scan prunes only a page that is nearly full.
  - writer: insert into orders select g, 0 from generate_series(1, 200) g
  - catch-up: standby
  - reader: begin isolation level repeatable read; select count(*) from orders
  - writer: delete from orders where id <= 50
  # The delete itself removes nothing.
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {rows: [[200]]}
  - writer: select value from orders where id = 100
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {error: "40001", message: row versions that must be removed}
