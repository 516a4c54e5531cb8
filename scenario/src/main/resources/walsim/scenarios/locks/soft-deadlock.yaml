description: A soft deadlock across two lock queues is resolved by reordering the last queue on the checking session's path.
settings: {deadlock_timeout: 500ms}
nodes: {primary: {}}
sessions: {early: primary, late: primary, t-locker: primary, u-locker: primary}
steps:
  - early: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - early: begin; select * from t
  - late: begin; select * from u
  - t-locker: truncate t
    expect: waits
  - u-locker: truncate u
    expect: waits
  - early: select * from u
    expect: waits
  # All three waiters finish their deadlock checks before the cycle is closed.
  - sleep: 1s
  - late: select * from t
    expect: {one-of: [waits, ok]}
  - await: early
  - early: commit
  - await: t-locker
  - await: late
  - late: commit
  - await: u-locker
