description: A new standby is refused an invalidated slot, but streams through it before PostgreSQL 18.
variants: [invalidated-slot-streams]
quiesce: true
nodes:
  primary: {settings: {max_slot_wal_keep_size: 0}}
  standby: {upstream: primary, settings: {primary_slot_name: standby}}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (n int); select slot_name from pg_create_physical_replication_slot('standby', true)
  - writer: select pg_switch_wal() is not null; insert into t values (1); checkpoint
  - writer: select wal_status from pg_replication_slots
    expect: {rows: [[lost]]}
  - start: standby
  - writer: insert into t values (2)
  - reader: select count(*) from t
    expect: {one-of: [{rows: [[1]]}, {rows: [[2]]}]}
