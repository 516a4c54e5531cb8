description: Two updates deadlock, and the one whose deadlock check finds the cycle is aborted.
nodes: {primary: {}}
settings: {deadlock_timeout: 100ms}
sessions: {first: primary, second: primary}
steps:
  - first: create table accounts (id bigint primary key, value bigint)
  - first: insert into accounts values (1, 100), (2, 100)
  - first: begin; update accounts set value = value - 10 where id = 1
  - second: begin; update accounts set value = value - 20 where id = 2
  - first: update accounts set value = value + 10 where id = 2
    expect: waits
  # A waiter checks once, after deadlock_timeout. The first waiter's check runs before the cycle exists.
  - sleep: 500ms
  - second: update accounts set value = value + 20 where id = 1
    expect: {error: "40P01"}
  - await: first
  - first: commit; select id, value from accounts order by id
    expect: {rows: [[1, 90], [2, 110]]}
