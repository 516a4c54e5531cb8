description: lock_timeout and statement_timeout end a lock wait, and the session with the shorter deadlock_timeout is the victim of a deadlock.
settings: {log_lock_waits: on}
nodes: {primary: {}}
sessions: {holder: primary, waiter: primary, admin: primary}
steps:
  - holder: create table t (id int primary key); create table u (id int primary key)
  - holder: set deadlock_timeout = '1h'; begin; lock table t
  - waiter: set lock_timeout = '10ms'; select * from t
    expect: {one-of: [waits, {error: 55P03}]}
  - await: waiter
    expect: {error: 55P03, message: lock timeout}
  - waiter: begin; set local lock_timeout = '1h'; set local statement_timeout = '100ms'; select * from t
    expect: {one-of: [waits, {error: 57014}]}
  - await: waiter
    expect: {error: 57014, message: statement timeout}
  - waiter: rollback; reset all; set deadlock_timeout = '10ms'; begin; lock table u
  - holder: lock table u
    expect: waits
  - admin: select application_name, wait_event from pg_stat_activity where pg_blocking_pids(pid)::text <> '{}'
    expect: {rows: [[holder, relation]]}
  - waiter: lock table t
    expect: {one-of: [waits, {error: 40P01}]}
  - await: waiter
    expect: {error: 40P01}
  - await: holder
  - expect-log: {primary: detected deadlock while waiting for AccessExclusiveLock on relation}
  - waiter: rollback; select * from t
    expect: waits
  - expect-log: {primary: still waiting for AccessShareLock on relation}
  - admin: select pg_cancel_backend(pid) from pg_stat_activity where application_name = 'waiter'
  - await: waiter
    expect: {error: 57014, message: user request}
  - admin: select pg_terminate_backend(pid, 60000) from pg_locks where relation = 't'::regclass
    expect: {rows: [[true]]}
  - waiter: select * from t
