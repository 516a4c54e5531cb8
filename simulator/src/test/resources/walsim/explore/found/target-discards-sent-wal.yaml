description: A promotion at a recovery target discards WAL that the node had published to its standby.
settings:
  walsim.send_delay: 30ms
nodes:
  primary: {}
  standby: {upstream: primary}
  second: {upstream: standby}
sessions: {setup1: primary, writer1: primary, operator1: primary}
expect: any
steps:
  - setup1: create table u (id bigint primary key, value bigint)
  - backup: {backup1: primary}
  - operator1: select pg_create_restore_point('target2')
  - restore: {standby: backup1}
  - writer1: insert into u select g, 0 from generate_series(14, 19) g
  - configure: {standby: {recovery_target: "", recovery_target_lsn: "", recovery_target_name: target2, recovery_target_time: "", recovery_target_xid: "", recovery_target_action: promote, recovery_target_inclusive: on, recovery_target_timeline: latest, walsim.standby_mode: on}}
  - restart: standby
  - converge: commit
