description: A slot's consumed changes and its advanced position survive a clean restart.
nodes: [{name: primary}]
sessions: {admin: primary}
steps:
  - admin: create table t (x integer, y text)
  - admin: select slot_name from pg_create_logical_replication_slot('test', 'test_decoding')
  - admin: insert into t select g, g::text from generate_series(1, 10) g
  - admin: select count(*) from pg_logical_slot_get_changes('test', null, null)
    expect: {rows: [[12]]}
  - restart: primary
  - admin: select count(*) from pg_logical_slot_get_changes('test', null, null)
    expect: {rows: [[0]]}
  - admin: insert into t values (1, 'one'), (2, 'two')
  - admin: select lsn from pg_logical_slot_peek_changes('test', null, null) order by lsn desc limit 1
    save: end
  - admin: insert into t values (3, 'three')
  - admin: select data from pg_logical_slot_get_changes('test', :'end', null, 'include-xids', '0', 'skip-empty-xacts', '1')
    expect:
      rows:
        - [BEGIN]
        - ["table public.t: INSERT: x[integer]:1 y[text]:'one'"]
        - ["table public.t: INSERT: x[integer]:2 y[text]:'two'"]
        - [COMMIT]
  - admin: select count(*) from pg_logical_slot_get_changes('test', :'end', null)
    expect: {rows: [[0]]}
  - admin: checkpoint; create table u (a int); insert into u values (1)
  - admin: select slot_name from pg_replication_slot_advance('test', pg_current_wal_lsn())
  - admin: select restart_lsn from pg_replication_slots
    save: restart
  - restart: primary
  - admin: select restart_lsn = :'restart' from pg_replication_slots
    expect: {rows: [[true]]}
  - admin: select count(*) from pg_logical_slot_get_changes('test', null, null)
    expect: {rows: [[0]]}
