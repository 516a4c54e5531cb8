description: Failover slots wait for synchronized_standby_slots, a worker copies them, and their consumers continue on the promoted standby.
min-postgres-version: 17
nodes:
  primary: {settings: {synchronized_standby_slots: physical}}
  standby: {upstream: primary, settings: {primary_slot_name: physical, hot_standby_feedback: on}}
  subscriber:
sessions: {writer: primary, consumer: primary, successor: standby, admin: subscriber}
steps:
  - writer: create table t (id int primary key); create publication pb for table t
  - writer: select slot_name from pg_create_physical_replication_slot('physical', true)
  - start: standby
  - admin: create table t (id int primary key)
  - admin: create subscription sub connection 'primary' publication pb with (failover, two_phase, copy_data = false)
  - writer: select slot_name from pg_create_logical_replication_slot('text', 'test_decoding', false, false, true)
  # On real servers, catch-up would assign an xid to flush the WAL, and the new slot's catalog xmin would be too old to copy.
  - writer: checkpoint
  - catch-up: subscriber
  - catch-up: standby
  - successor: alter system set sync_replication_slots = on; select pg_reload_conf()
  - expect-log: {standby: slot sync worker started}
  - successor: select slot_name, two_phase from pg_replication_slots where synced and not temporary order by slot_name
    until: {rows: [[sub, true], [text, false]]}
  - stop: standby
  - writer: insert into t values (1)
  - expect-log: {primary: replication slot "physical" specified in parameter "synchronized_standby_slots" does not have active_pid}
  - admin: select count(*) from t
    expect: {rows: [[0]]}
  - consumer: select count(*) from pg_logical_slot_get_changes('text', null, null)
    expect: waits
  - start: standby
  - await: consumer
    expect: {rows: [[3]]}
  - writer: select confirmed_flush_lsn from pg_replication_slots where slot_name = 'text'
    save: confirmed
  - successor: select confirmed_flush_lsn = :'confirmed' from pg_replication_slots where slot_name = 'text'
    until: {rows: [[true]]}
  - writer: begin; insert into t values (2); prepare transaction 'p'
  - catch-up: subscriber
  - catch-up: standby
  - crash: primary
  - promote: standby
  - admin: alter subscription sub connection 'standby'
  - successor: commit prepared 'p'; insert into t values (3)
  - catch-up: subscriber
  - admin: select id from t order by id
    expect: {rows: [[1], [2], [3]]}
  - successor: select data from pg_logical_slot_get_changes('text', null, null) where data like 'table%'
    expect: {rows: [["table public.t: INSERT: id[integer]:2"], ["table public.t: INSERT: id[integer]:3"]]}
