description: With 65 subtransactions, a standby rejects connections even after their commit, until the next running-xacts record.
sessions: {nested: primary, reader: standby}
steps:
  - nested: create table orders (id bigint primary key, value bigint)
  - nested: begin
  - nested: savepoint s; insert into orders values ($i, 0)
    repeat: 65
  - start: standby
  - reader: select count(*) from orders
    expect: {error: "57P03"}
  - nested: commit
  - catch-up: standby
  # Only a running-xacts record ends the wait, and a primary logs one every 15 seconds.
  - reader: select count(*) from orders
    expect: {error: "57P03"}
  - log-snapshot: primary
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {rows: [[65]]}
