description: Promotion ends a pause, and first replays all that was received.
nodes:
  primary: {settings: {synchronous_standby_names: "*"}}
  standby: {upstream: primary}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - catch-up: standby
  - pause: standby
  # The commit returns after the standby has flushed it.
  - writer: insert into orders values (1, 10)
  - reader: select count(*) from orders
    expect: {rows: [[0]]}
  - crash: primary
  - promote: standby
  - reader: select count(*) from orders
    expect: {rows: [[1]]}
