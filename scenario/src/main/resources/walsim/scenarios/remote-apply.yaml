description: With remote_apply a commit waits for replay, so its client can read it on the standby.
nodes:
  primary: {settings: {synchronous_standby_names: "*", synchronous_commit: remote_apply}}
  standby: {upstream: primary}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 10)
  - reader: select count(*) from orders
    expect: {rows: [[1]]}
  # A paused standby still receives and flushes, which is not enough.
  - pause: standby
  - writer: insert into orders values (2, 20)
    expect: waits
  - resume: standby
  - await: writer
  - reader: select count(*) from orders
    expect: {rows: [[2]]}
