description: A clean shutdown saves the LSN that a subscriber has confirmed, although the slot's restart LSN has not moved.
min-postgres-version: 17
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id int); insert into t select generate_series from generate_series(1, 5); create publication pb for all tables
  - admin: create table t (id int)
  - admin: create subscription sub connection 'primary' publication pb
  - catch-up: subscriber
  - writer: insert into t values (6)
  - writer: select pg_current_wal_lsn()
    save: end
  - catch-up: subscriber
  - admin: select count(*) from t
    expect: {rows: [[6]]}
  - writer: select confirmed_flush_lsn >= :'end' from pg_replication_slots
    until: {rows: [[true]]}
  - stop: subscriber
  - restart: primary
  - writer: select confirmed_flush_lsn >= :'end' from pg_replication_slots
    expect: {rows: [[true]]}
