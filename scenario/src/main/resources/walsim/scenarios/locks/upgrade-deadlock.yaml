description: When two holders both upgrade one lock, the second fails without waiting for deadlock_timeout.
settings: {deadlock_timeout: 1min}
nodes: {primary: {}}
sessions: {first: primary, second: primary}
steps:
  - first: create table t (id bigint primary key, value bigint)
  - first: begin; insert into t values (1, 10)
  - second: begin; insert into t values (2, 20)
  - first: lock t in share mode
    expect: waits
  # A mode that conflicts with no holder is granted ahead of the waiter.
  - second: lock t in share update exclusive mode; savepoint s
  - second: lock t in share mode nowait
    expect: {error: 55P03}
  - second: rollback to s; lock t in share mode
    expect: {error: 40P01}
  - second: rollback
  - await: first
