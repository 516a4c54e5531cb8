description: A shutdown fails a vacuum that waits for a standby, and leaves no slot that was being created.
quiesce: true
nodes: {primary: {settings: {synchronous_standby_names: absent, synchronous_commit: local}}}
sessions: {writer: primary, cleaner: primary, consumer: primary, observer: primary}
steps:
  - writer: create table t (id bigint primary key, value bigint); create table u (n int); insert into t values (1, 0); delete from t
  - cleaner: set synchronous_commit = on; vacuum t
    expect: any
  - restart: primary
  - writer: rollback
    expect: any
  - writer: begin; insert into u values (1)
  - consumer: select slot_name from pg_create_logical_replication_slot('test', 'pgoutput')
    expect: any
  - restart: primary
  - observer: select count(*) from pg_replication_slots
    expect: {rows: [[0]]}
