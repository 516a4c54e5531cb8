description: Two sessions create the same table, and the second waits for the first.
nodes: {primary: {}}
sessions: {first: primary, second: primary}
steps:
  - first: begin; create table orders (id bigint primary key, value bigint)
  - second: create table orders (id bigint primary key, value bigint)
    expect: waits
  - first: insert into orders values (2, 20), (1, 10); commit
  - await: second
    expect: {error: "23505"}
  - second: create table orders (id bigint primary key, value bigint)
    expect: {error: "42P07"}
  # Rows are returned in key order, even without ORDER BY.
  - second: begin; select id from orders limit 1
    expect: {rows: [[1]]}
  # A second BEGIN only sets the isolation level, which can no longer be changed.
  - second: begin
  - second: begin isolation level repeatable read
    expect: {error: "25001"}
