description: Terminating a backend rolls back its transaction and releases its locks, whether it is idle or blocked.
nodes: {primary: {}}
sessions: {holder: primary, waiter: primary, reader: primary}
steps:
  - holder: create table t (id bigint primary key, value bigint); insert into t values (1, 10), (2, 20)
  - holder: begin; update t set value = 0
    expect: {tag: UPDATE 2}
  - waiter: begin; lock table t
    expect: waits
  - terminate: waiter
  - await: waiter
    expect: {error: 57P01}
  - terminate: holder
  - holder: commit
    expect: {error: 57P01}
  - reader: begin; lock table t nowait; select sum(value) from t
    expect: {rows: [[30]]}
