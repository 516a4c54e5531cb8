description: A commit that waits for its standby is not yet visible on the primary.
nodes:
  primary: {settings: {synchronous_standby_names: "*"}}
  standby: {upstream: primary}
sessions: {writer: primary, observer: primary}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - stop: standby
  - writer: insert into orders values (1, 10)
    expect: waits
  # The commit record is flushed, but the transaction is still in the proc array.
  - observer: select count(*) from orders
    expect: {rows: [[0]]}
  - start: standby
  - await: writer
  - observer: select count(*) from orders
    expect: {rows: [[1]]}
