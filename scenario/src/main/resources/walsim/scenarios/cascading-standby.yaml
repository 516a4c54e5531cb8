description: A cascading standby follows its upstream standby through a promotion, with no restart.
nodes:
  primary: {}
  middle: {upstream: primary}
  leaf: {upstream: middle}
sessions: {writer: primary, heir: middle, reader: leaf}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - catch-up: middle
  # A standby forwards the WAL that it has received, whether or not it has replayed it.
  - pause: middle
  - writer: insert into orders values (1, 10)
  - catch-up: leaf
  - reader: select count(*) from orders
    expect: {rows: [[1]]}
  - heir: select count(*) from orders
    expect: {rows: [[0]]}
  - crash: primary
  - promote: middle
  - heir: insert into orders values (2, 20)
  - catch-up: leaf
  - reader: select id from orders order by id
    expect: {rows: [[1], [2]]}
