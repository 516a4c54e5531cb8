description: A slot of either kind has inactive_since only while it is inactive, and a restart resets it.
min-postgres-version: 17
nodes:
  primary: {}
  standby: {upstream: primary, settings: {primary_slot_name: physical}}
  subscriber: {}
sessions: {admin: primary, later: primary, replica: subscriber}
steps:
  - admin: select now()
    save: before_creation
  - admin: select slot_name from pg_create_physical_replication_slot(slot_name := 'physical')
  - admin: select inactive_since >= :'before_creation' from pg_replication_slots
    expect: {rows: [[t]]}
  - start: standby
  - admin: create publication pub for all tables
  - replica: create subscription logical connection 'primary' publication pub
  - admin: select slot_name, inactive_since is null from pg_replication_slots order by 1
    until: {rows: [[logical, t], [physical, t]]}
  - stop: standby
  - stop: subscriber
  - admin: select count(inactive_since) from pg_replication_slots
    until: {rows: [[2]]}
  - admin: select max(inactive_since) from pg_replication_slots
    save: before_restart
  - sleep: 10ms
  - restart: primary
  - later: select slot_name, inactive_since > :'before_restart' from pg_replication_slots order by 1
    expect: {rows: [[logical, t], [physical, t]]}
