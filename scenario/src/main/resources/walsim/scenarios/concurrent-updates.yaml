description: After waiting for a row, READ COMMITTED updates its new version and REPEATABLE READ fails.
nodes: {primary: {}}
sessions: {first: primary, committed: primary, repeatable: primary}
steps:
  - first: create table accounts (id bigint primary key, value bigint)
  - first: insert into accounts values (1, 100), (2, 100)
  - first: begin; update accounts set value = value + 10
  - committed: update accounts set value = value + 1 where id = 1
    expect: waits
  - repeatable: begin isolation level repeatable read; update accounts set value = 0 where id = 2
    expect: waits
  - first: commit
  - await: committed
  - await: repeatable
    expect: {error: "40001", message: concurrent update}
  # The commit of a failed transaction is a rollback.
  - repeatable: commit; select id, value from accounts order by id
    expect: {rows: [[1, 111], [2, 110]]}
