description: Slots on a standby and on its cascading standby decode across a promotion, and a subscriber stays connected.
min-postgres-version: 16
settings: {hot_standby_feedback: on}
nodes: {primary: {}, near: {upstream: primary}, far: {upstream: near}, subscriber: {}}
sessions: {writer: primary, a: near, b: far, admin: subscriber}
steps:
  - writer: create table t (id int primary key); create publication pb for table t
  - catch-up: far
  - a: select slot_name from pg_create_logical_replication_slot('on_near', 'pgoutput')
    expect: {one-of: [waits, ok]}
  - b: select slot_name from pg_create_logical_replication_slot('on_far', 'pgoutput')
    expect: {one-of: [waits, ok]}
  - admin: create table t (id int primary key)
  - admin: create subscription sub connection 'near' publication pb with (copy_data = false)
    expect: {one-of: [waits, ok]}
  - log-snapshot: primary
  - await: a
  - await: b
  - await: admin
  - writer: insert into t values (1)
  - catch-up: far
  - promote: near
  - a: insert into t values (2)
  - catch-up: far
  - changes: {slot: on_near, node: near}
    expect: {rows: [[insert, t, 1], [insert, t, 2]]}
  - changes: {slot: on_far, node: far}
    expect: {rows: [[insert, t, 1], [insert, t, 2]]}
  - catch-up: subscriber
  - admin: select id from t order by id
    expect: {rows: [[1], [2]]}
