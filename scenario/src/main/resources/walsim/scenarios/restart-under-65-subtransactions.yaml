description: A hot standby stays available through a subxid overflow, but rejects connections after a restart.
sessions: {nested: primary, admin: primary, reader: standby}
steps:
  - nested: create table orders (id bigint primary key, value bigint)
  - nested: begin
  - nested: savepoint s; insert into orders values ($i, 0)
    repeat: 65
  - admin: checkpoint
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {rows: [[0]]}
  # The standby restarts from that checkpoint, whose running-xacts record has overflowed.
  - restart: standby
  - reader: select count(*) from orders
    expect: {error: "57P03"}
  - nested: commit
  - log-snapshot: primary
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {rows: [[65]]}
