description: A primary that crashes keeps what was committed or prepared, and nothing else.
nodes: {primary: {}}
sessions: {writer: primary, open: primary}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - open: begin; insert into orders values (1, 10)
  # These two statements also flush the open transaction's insert.
  - writer: insert into orders values (2, 20)
  - writer: begin; insert into orders values (3, 30); prepare transaction 'p1'
  - crash: primary
  - open: commit
    expect: {error: "08006"}
  - open: select count(*) from orders
    expect: {error: "08001"}
  - start: primary
  - writer: select id from orders order by id
    expect: {rows: [[2]]}
  - writer: commit prepared 'p1'
  - writer: select id from orders order by id
    expect: {rows: [[2], [3]]}
