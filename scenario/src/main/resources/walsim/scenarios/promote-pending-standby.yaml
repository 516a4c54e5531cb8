description: A standby that never accepted connections, because of an overflowed snapshot, can still be promoted.
sessions: {writer: primary, nested: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: begin; insert into orders values (100, 0); prepare transaction 'p1'
  - nested: begin
  - nested: savepoint s; insert into orders values ($i, 0)
    repeat: 65
  # The standby's first running-xacts record has overflowed, so it stays in SNAPSHOT_PENDING.
  - start: standby
  - reader: select count(*) from orders
    expect: {error: "57P03"}
  - crash: primary
  - promote: standby
  - reader: commit prepared 'p1'
  - reader: select id from orders order by id
    expect: {rows: [[100]]}
