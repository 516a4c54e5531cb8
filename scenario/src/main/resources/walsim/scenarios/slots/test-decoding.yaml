description: The slot functions return the lines of test_decoding, up to a count or an LSN, and pgoutput's bytes.
nodes: [{name: primary}]
sessions: {a: primary}
steps:
  - a: create table "My t" (id int primary key, "user" varchar(9), ok boolean, price numeric); create table log (note text)
  - a: create publication pb for table "My t"
  - a: select slot_name from pg_create_logical_replication_slot('text', 'test_decoding', false, true)
  - a: select slot_name from pg_create_logical_replication_slot('binary', 'pgoutput')
  - a: insert into "My t" values (1, 'it''s', true, null)
  - a: select pg_current_wal_lsn()
    save: inserted
  - a: create table unused (id int)
  - a: begin; update "My t" set id = 2, price = 1.50; insert into log values ('x'); delete from log; prepare transaction 'p'; commit prepared 'p'
  - a: delete from "My t"; truncate log
  - a: select count(*) from pg_logical_slot_peek_changes('text', :'inserted', null)
    expect: {rows: [[3]]}
  - a: select data from pg_logical_slot_get_changes('text', null, 4, 'include-xids', 'off')
    expect:
      rows:
        - [BEGIN]
        - ["table public.\"My t\": INSERT: id[integer]:1 \"user\"[character varying]:'it''s' ok[boolean]:true price[numeric]:null"]
        - [COMMIT]
        - [BEGIN]
        - [COMMIT]
  - a: select data from pg_logical_slot_get_changes('text', null, null, 'include-xids', '0', 'skip-empty-xacts', '1')
    expect:
      rows:
        - [BEGIN]
        - ["table public.\"My t\": UPDATE: old-key: id[integer]:1 new-tuple: id[integer]:2 \"user\"[character varying]:'it''s' ok[boolean]:true price[numeric]:1.50"]
        - ["table public.log: INSERT: note[text]:'x'"]
        - ["table public.log: DELETE: (no-tuple-data)"]
        - [PREPARE TRANSACTION 'p']
        - [COMMIT PREPARED 'p']
        - [BEGIN]
        - ["table public.\"My t\": DELETE: id[integer]:2"]
        - [COMMIT]
        - [BEGIN]
        - ["table public.log: TRUNCATE: (no-flags)"]
        - [COMMIT]
  - a: select count(*) from pg_logical_slot_get_changes('text', null, null, 'colour', 'red')
    expect: {error: "22023"}
  - a: select count(*) from pg_logical_slot_peek_changes('binary', null, null, 'proto_version', '1', 'publication_names', 'pb')
    expect: {error: 0A000}
  - a: select length(data) from pg_logical_slot_get_binary_changes('binary', :'inserted', null, 'proto_version', '1', 'publication_names', 'pb')
    expect: {rows: [[21], [73], [30], [26]]}
  - a: select pg_replication_slot_advance('binary', '0/1')
    expect: {error: "55000", message: cannot advance replication slot}
  - a: select slot_name from pg_replication_slot_advance('binary', pg_current_wal_lsn())
  - changes: binary
    expect: {rows: []}
