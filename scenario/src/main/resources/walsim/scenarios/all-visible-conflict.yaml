description: Vacuum removes no row, but marking a page all-visible cancels a standby snapshot that cannot see the page's newest row.
settings: {max_standby_streaming_delay: 0}
sessions: {writer: primary, older: standby, newer: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - catch-up: standby
  - older: begin isolation level repeatable read; select * from orders
  - writer: insert into orders values (1, 10)
  - catch-up: standby
  - newer: begin isolation level repeatable read; select * from orders
  - writer: vacuum orders
  - catch-up: standby
  - older: select * from orders
    expect: {error: "40001"}
  - newer: select id, value from orders
    expect: {rows: [[1, 10]]}
