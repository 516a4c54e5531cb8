description: A rollback to a savepoint undoes its rows, its locks and its error.
nodes: {primary: {}}
sessions: {writer: primary, reader: primary}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: begin; insert into orders values (1, 10)
  - writer: savepoint s; lock table orders; insert into orders values (2, 20)
  - reader: select count(*) from orders
    expect: waits
  - writer: rollback to s
  - await: reader
    expect: {rows: [[0]]}
  - writer: insert into orders values (1, 11)
    expect: {error: "23505"}
  - writer: select count(*) from orders
    expect: {error: "25P02"}
  - writer: rollback to s; insert into orders values (3, 30); release s
  - writer: savepoint t; rollback to s
    expect: {error: "3B001"}
  - writer: rollback to t; commit
  - reader: select id from orders order by id
    expect: {rows: [[1], [3]]}
