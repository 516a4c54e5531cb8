description: A standby accepts connections immediately with 64 live subtransactions, or with 70 rolled-back ones.
sessions: {nested: primary, undone: primary, reader: standby}
steps:
  - nested: create table orders (id bigint primary key, value bigint)
  - nested: begin
  - nested: savepoint s; insert into orders values ($i, 0)
    repeat: 64
  # A rollback frees the subtransaction's entry in the 64-entry subxid cache.
  - undone: begin
  - undone: savepoint s; insert into orders values (100 + $i, 0); rollback to s; release s
    repeat: 70
  - start: standby
  - reader: select count(*) from orders
    expect: {rows: [[0]]}
  - nested: commit
  - undone: commit
  - catch-up: standby
  - reader: select count(*) from orders
    expect: {rows: [[64]]}
