description: One standby streams through an invalidated slot; another, without its slot, has nothing to catch up on after a crash.
quiesce: true
nodes:
  primary: {settings: {max_slot_wal_keep_size: 0}}
  standby: {upstream: primary, settings: {primary_slot_name: standby}}
  second: {upstream: primary, settings: {primary_slot_name: absent}}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint); select slot_name from pg_create_physical_replication_slot('standby', true)
  - writer: select pg_switch_wal() is not null; insert into t values (1, 0); checkpoint
  - start: standby
  - start: second
  - writer: insert into t values (2, 0)
  - reader: select count(*) from t
    expect: any
  - crash: primary
  - catch-up: second
