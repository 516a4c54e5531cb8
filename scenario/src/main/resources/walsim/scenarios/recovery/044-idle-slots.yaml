description: A checkpoint invalidates the slots that have been inactive for idle_replication_slot_timeout.
min-postgres-version: 18
nodes:
  primary: {settings: {idle_replication_slot_timeout: 1s}}
sessions: {admin: primary}
steps:
  - admin: select slot_name from pg_create_physical_replication_slot(slot_name := 'physical', immediately_reserve := true)
  - admin: select slot_name from pg_create_physical_replication_slot('unreserved')
  - admin: select slot_name from pg_create_logical_replication_slot('logical', 'test_decoding')
  - sleep: 1100ms
  - admin: checkpoint
  - expect-log: {primary: invalidating obsolete replication slot "physical"}
  - expect-log: {primary: invalidating obsolete replication slot "logical"}
  - admin: select slot_name, invalidation_reason from pg_replication_slots order by 1
    expect: {rows: [[logical, idle_timeout], [physical, idle_timeout], [unreserved, null]]}
  - admin: select pg_replication_slot_advance('logical', '0/1')
    expect: {error: "55000", message: can no longer access replication slot "logical"}
