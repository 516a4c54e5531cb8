description: Feedback protects a standby's slots. Without it, a vacuum of the catalog invalidates them for good, and that of a table does not.
min-postgres-version: 17
nodes:
  primary:
  standby: {upstream: primary, settings: {primary_slot_name: physical, hot_standby_feedback: on}}
  subscriber:
sessions: {writer: primary, consumer: standby, admin: subscriber}
steps:
  - writer: select slot_name from pg_create_physical_replication_slot('physical', true)
  - writer: create table t (id int primary key); create publication pb for table t
  - start: standby
  - catch-up: standby
  - consumer: select slot_name from pg_create_logical_replication_slot('idle', 'test_decoding')
    expect: {one-of: [waits, ok]}
  - log-snapshot: primary
  - await: consumer
  - admin: create table t (id int primary key)
  - admin: create subscription active connection 'standby' publication pb with (copy_data = false)
    expect: {one-of: [waits, ok]}
  - log-snapshot: primary
  - await: admin
  - writer: select conflicting, catalog_xmin is not null from pg_replication_slots
    until: {rows: [[null, true]]}
  - consumer: alter system set hot_standby_feedback = off; select pg_reload_conf()
  - writer: select xmin is null and catalog_xmin is null from pg_replication_slots
    until: {rows: [[true]]}
  - writer: insert into t values (1); delete from t; vacuum t
  - catch-up: standby
  - consumer: alter system set hot_standby_feedback = on; select pg_reload_conf()
  - writer: select catalog_xmin is not null from pg_replication_slots
    until: {rows: [[true]]}
  - writer: create table dropped (id int); drop table dropped; vacuum
  - catch-up: standby
  - consumer: select count(*) from pg_replication_slots where not conflicting
    expect: {rows: [[2]]}
  - consumer: alter system set hot_standby_feedback = off; select pg_reload_conf()
  - writer: select xmin is null and catalog_xmin is null from pg_replication_slots
    until: {rows: [[true]]}
  - writer: create table dropped (id int); drop table dropped; vacuum
  - catch-up: standby
  - expect-log: {standby: invalidating obsolete replication slot "idle"}
  - expect-log: {standby: to release replication slot "active"}
  - consumer: select data from pg_logical_slot_get_changes('idle', null, null)
    expect: {error: "55000"}
  - restart: standby
  - consumer: select slot_name, conflicting, invalidation_reason from pg_replication_slots order by slot_name
    expect: {rows: [[active, true, rows_removed], [idle, true, rows_removed]]}
