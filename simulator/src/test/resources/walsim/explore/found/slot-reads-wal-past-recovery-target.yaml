description: A slot on a standby has buffered WAL past the recovery target, which the promotion discards.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, consumer2: standby, writer4: primary, operator1: primary}
expect: any
steps:
  - setup1: create table g (a int primary key, b text)
  - operator1: select clock_timestamp()
    save: target2
  - configure: {standby: {recovery_target: "", recovery_target_lsn: "", recovery_target_name: "", recovery_target_time: ":'target2'", recovery_target_xid: "", recovery_target_action: pause, recovery_target_inclusive: on, recovery_target_timeline: latest, walsim.standby_mode: on}}
  - restart: standby
  - consumer2: select pg_create_logical_replication_slot('local', 'pgoutput', false, true, false)
  - writer4: insert into g (a, b) select n, nullif(n % 3, 0) from generate_series(11, 12) n
  - resume: standby
