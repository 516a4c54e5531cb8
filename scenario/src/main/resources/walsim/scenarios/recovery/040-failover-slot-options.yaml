description: The failover option of a subscription, pg_sync_replication_slots(), and what a synchronized slot refuses.
min-postgres-version: 17
nodes:
  primary:
  standby: {upstream: primary, settings: {primary_slot_name: physical, hot_standby_feedback: on}}
  far: {upstream: standby, settings: {primary_slot_name: cascade, hot_standby_feedback: on}}
  subscriber:
sessions: {writer: primary, a: standby, b: far, admin: subscriber}
steps:
  - writer: create publication pb for all tables; select slot_name from pg_create_physical_replication_slot('physical', true)
  - start: standby
  - admin: create subscription sub connection 'primary' publication pb with (copy_data = false, enabled = false, failover = true)
  - writer: select failover from pg_replication_slots where slot_name = 'sub'
    expect: {rows: [[true]]}
  - admin: alter subscription sub set (failover = false)
  - writer: select failover from pg_replication_slots where slot_name = 'sub'
    expect: {rows: [[false]]}
  - admin: alter subscription sub set (failover); alter subscription sub enable; alter subscription sub set (failover = false)
    expect: {error: "55000", message: for enabled subscription}
  - writer: select pg_sync_replication_slots()
    expect: {error: "55000", message: replication slots can only be synchronized to a standby server}
  - writer: select slot_name from pg_create_logical_replication_slot('text', 'test_decoding', false, false, true)
  - writer: select slot_name from pg_create_logical_replication_slot('local', 'test_decoding')
  # On real servers, catch-up would assign an xid to flush the WAL, and the new slot's catalog xmin would be too old to copy.
  - writer: checkpoint
  - catch-up: subscriber
  - catch-up: standby
  - a: select pg_sync_replication_slots()
  - a: select slot_name, plugin, failover, synced, temporary from pg_replication_slots order by slot_name
    expect: {rows: [[sub, pgoutput, true, true, false], [text, test_decoding, true, true, false]]}
  - a: select * from pg_logical_slot_get_changes('text', null, null)
    expect: {error: "55000", message: cannot use replication slot "text" for logical decoding}
  - a: select pg_drop_replication_slot('text')
    expect: {error: "55000", message: cannot drop replication slot "text"}
  - a: select pg_create_logical_replication_slot('own', 'pgoutput', false, false, true)
    expect: {error: 0A000}
  - writer: select pg_drop_replication_slot('text')
  - a: select pg_sync_replication_slots(); select slot_name from pg_replication_slots
    expect: {rows: [[sub]]}
  - expect-log: {standby: dropped replication slot "text" of database with OID}
  - a: select slot_name from pg_create_physical_replication_slot('cascade', true)
  - start: far
  - catch-up: far
  - b: select pg_sync_replication_slots()
    expect: {error: 0A000, message: cannot synchronize replication slots from a standby server}
  - a: alter system set hot_standby_feedback = off; select pg_reload_conf()
  - a: select pg_sync_replication_slots()
    until: {error: "22023", message: requires "hot_standby_feedback" to be enabled}
