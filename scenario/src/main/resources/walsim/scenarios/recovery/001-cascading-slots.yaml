description: Rows and feedback pass through a cascade, whose standbys switch to slots at a reload.
nodes:
  primary: {}
  near: {upstream: primary}
  far: {upstream: near}
sessions: {writer: primary, middle: near, last: far}
steps:
  - writer: create table t (n int); insert into t select generate_series(1, 1002)
  - catch-up: far
  - last: select count(*) from t
    expect: {rows: [[1002]]}
  - middle: insert into t values (1)
    expect: {error: "25006"}
  - last: insert into t values (1)
    expect: {error: "25006"}

  - writer: select slot_name from pg_create_physical_replication_slot('near')
  - middle: select slot_name from pg_create_physical_replication_slot('far')
  - middle: alter system set primary_slot_name = 'near'; select pg_reload_conf()
  - last: alter system set primary_slot_name = 'far'; select pg_reload_conf()
  - writer: select active, xmin is null, catalog_xmin is null from pg_replication_slots
    until: {rows: [[t, t, t]]}
  - middle: select active, xmin is null, catalog_xmin is null from pg_replication_slots
    until: {rows: [[t, t, t]]}

  - middle: alter system set hot_standby_feedback = on; select pg_reload_conf()
  - last: alter system set hot_standby_feedback = on; select pg_reload_conf()
  - writer: select xmin is not null, catalog_xmin is null from pg_replication_slots
    until: {rows: [[t, t]]}
  - writer: insert into t values (0); select txid_current() % 4294967296
    save: newer_xid
  - writer: insert into t values (0)
  - catch-up: far
  - writer: select xmin::text::bigint > :'newer_xid' from pg_replication_slots
    until: {rows: [[t]]}
  - middle: select xmin::text::bigint > :'newer_xid' from pg_replication_slots
    until: {rows: [[t]]}

  - middle: alter system reset hot_standby_feedback; select pg_reload_conf()
  - last: alter system reset hot_standby_feedback; select pg_reload_conf()
  - writer: select xmin is null from pg_replication_slots
    until: {rows: [[t]]}
  - middle: select xmin is null from pg_replication_slots
    until: {rows: [[t]]}
