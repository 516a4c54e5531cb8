description: A start waits for WAL from an upstream whose files a base backup replaces.
settings:
  walsim.log_standby_snapshots: off
nodes:
  primary: {}
  standby: {upstream: primary, settings: {primary_slot_name: standby}}
  second: {upstream: primary}
sessions: {}
expect: any
steps:
  - rewind: {standby: second}
  - stop: second
  - backup: second
  - converge: commit
