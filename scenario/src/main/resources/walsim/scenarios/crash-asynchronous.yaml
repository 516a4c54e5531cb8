description: An asynchronous failover loses the acknowledged commits that were never sent.
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 10)
  - catch-up: standby
  - disconnect: standby
  # The commits of orders 2 and 3 are acknowledged, but only the primary has them.
  - writer: insert into orders values (2, 20)
  - writer: insert into orders values (3, 30)
  - crash: primary
  - promote: standby
  # The commits of orders 2 and 3 are lost.
  - reader: select id from orders order by id
    expect: {rows: [[1]]}
