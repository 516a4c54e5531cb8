description: A prepare and a slot's reader both wait for a slot of synchronized_standby_slots that does not exist.
nodes:
  primary: {settings: {synchronous_standby_names: "*", synchronized_standby_slots: missing}}
  subscriber: {}
sessions: {setup: primary, admin: subscriber, writer: primary}
expect: any
steps:
  - setup: set synchronous_commit = local; create table t (id int primary key); create publication pb for table t
  - setup: select pg_create_logical_replication_slot('test', 'pgoutput', false, false, true)
  - admin: create table t (id int primary key); create subscription sub connection 'primary' publication pb with (failover)
  - writer: begin; insert into t values (1); prepare transaction 'p1'
  - changes: test
    expect: waits
  - converge: commit
