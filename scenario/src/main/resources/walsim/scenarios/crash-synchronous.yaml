description: A synchronous failover loses only a commit that was never acknowledged.
nodes:
  primary: {settings: {synchronous_standby_names: "*"}}
  standby: {upstream: primary}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  # Each commit returns only after the standby has flushed it.
  - writer: insert into orders values (1, 10)
  - writer: insert into orders values (2, 20)
  - disconnect: standby
  - writer: insert into orders values (3, 30)
    expect: waits
  - crash: primary
  # The commit of order 3 was not acknowledged, so the client does not know its outcome.
  - await: writer
    expect: {error: "08006"}
  - promote: standby
  - reader: select id from orders order by id
    expect: {rows: [[1], [2]]}
