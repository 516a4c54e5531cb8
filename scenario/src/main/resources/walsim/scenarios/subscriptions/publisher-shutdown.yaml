description: A publisher's clean stop waits until its subscriber has confirmed every commit, however much is unread.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber, blocker: subscriber}
steps:
  - writer: create table t (id int); create publication pb for table t
  - admin: create table t (id int); create subscription sub connection 'primary' publication pb with (copy_data = false)
  - catch-up: subscriber
  - blocker: begin; lock table t
  - writer: insert into t values (0)
  - admin: select count(*) from pg_locks where not granted
    until: {rows: [[1]]}
  # The connection of a simulated node is congested by these rows, so its sender pauses before the last one.
  - writer: insert into t select generate_series(1, 1001)
  - writer: insert into t values (1002)
  - race:
      - - stop: primary
      - - sleep: 100ms
        - blocker: rollback
  - admin: select count(*) from t
    expect: {rows: [[1003]]}
