description: A standby that starts from a shutdown checkpoint lacks a prepared transaction's lock until it is logged again.
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: begin; lock table orders; insert into orders values (1, 10); prepare transaction 'p1'
  - restart: primary
  - catch-up: standby
  - restart: standby
  # A shutdown checkpoint lists no locks, so the table can be read. The prepared row stays invisible.
  - reader: select count(*) from orders
    expect: {rows: [[0]]}
  - log-snapshot: primary
  - catch-up: standby
  - reader: select count(*) from orders
    expect: waits
  - writer: commit prepared 'p1'
  - await: reader
    expect: {rows: [[1]]}
