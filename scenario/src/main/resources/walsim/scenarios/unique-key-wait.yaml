description: An insert waits for the open transaction that inserted the same key.
nodes: {primary: {}}
sessions: {first: primary, second: primary}
steps:
  - first: create table orders (id bigint primary key, value bigint)
  - first: begin; insert into orders values (1, 10)
  - second: insert into orders values (1, 11)
    expect: waits
  - first: rollback
  - await: second
  - first: begin; insert into orders values (2, 20)
  - second: insert into orders values (2, 21)
    expect: waits
  # The insert also waits for a prepared transaction.
  - first: prepare transaction 'p1'
  - await: second
    expect: waits
  - first: commit prepared 'p1'
  - await: second
    expect: {error: "23505"}
  - second: select id, value from orders order by id
    expect: {rows: [[1, 11], [2, 20]]}
