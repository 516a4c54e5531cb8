description: A prepared transaction is decoded whole while its rollback waits for a standby.
quiesce: true
nodes: {primary: {settings: {synchronous_standby_names: absent, synchronous_commit: local}}}
sessions: {writer: primary}
steps:
  - writer: create table t (id bigint primary key, value bigint); create publication pb for table t
  - writer: select slot_name from pg_create_logical_replication_slot('test', 'pgoutput', false, true)
  - writer: begin; insert into t values (1, 0); prepare transaction 'p'
  - writer: set synchronous_commit = on; rollback prepared 'p'
    expect: waits
  - changes: test
    expect: {rows: [[insert, t, 1, 0], [prepare, p, null, null], [rollback prepared, p, null, null]]}
