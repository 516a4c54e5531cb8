description: A connect step ends when the new WAL promotes the standby.
quiesce: true
sessions: {writer: primary, reader: standby}
steps:
  - disconnect: standby
  - configure: {standby: {recovery_target_name: here, recovery_target_action: promote}}
  - restart: standby
  - writer: select pg_create_restore_point('here') is not null
  - connect: standby
  - reader: select pg_is_in_recovery()
    expect: {rows: [[false]]}
