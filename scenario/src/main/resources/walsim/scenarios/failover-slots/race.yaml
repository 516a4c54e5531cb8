description: A commit races with the loss of the primary. With synchronized_standby_slots, the subscriber never has a row that the promoted standby lacks.
min-postgres-version: 17
nodes:
  primary: {settings: {synchronized_standby_slots: physical}}
  standby: {upstream: primary, settings: {primary_slot_name: physical, hot_standby_feedback: on}}
  subscriber:
sessions: {writer: primary, successor: standby, admin: subscriber}
steps:
  - writer: create table t (id int primary key); create publication pb for table t
  - writer: select slot_name from pg_create_physical_replication_slot('physical', true)
  - start: standby
  - admin: create table t (id int primary key); create subscription sub connection 'primary' publication pb with (failover)
  - admin: select srsubstate from pg_subscription_rel
    until: {rows: [[r]]}
  # On real servers, catch-up would assign an xid to flush the WAL, and the new slot's catalog xmin would be too old to copy.
  - writer: checkpoint
  - catch-up: standby
  - successor: select pg_sync_replication_slots()
  - race:
      - - writer: insert into t values (1)
      - - disconnect: standby
  - crash: primary
  - promote: standby
  - successor: insert into t values (2)
  - admin: alter subscription sub connection 'standby'
  - catch-up: subscriber
