description: A former primary keeps its slot as a standby, protects it with feedback, and decodes across two timeline switches.
settings: {hot_standby_feedback: on}
nodes: {first: {}, second: {upstream: first}}
sessions: {a: first, b: second}
steps:
  - a: select slot_name from pg_create_logical_replication_slot('early', 'test_decoding')
  - a: create table t (note text); insert into t values ('timeline 1')
  - catch-up: second
  - stop: first
  - promote: second
  - b: select slot_name from pg_create_physical_replication_slot('physical', true)
  - b: select slot_name from pg_create_logical_replication_slot('late', 'test_decoding')
  - configure: {first: {primary_slot_name: physical}}
  - follow: {first: second}
  - b: insert into t values ('timeline 2')
  - catch-up: first
  - a: select slot_name from pg_replication_slots
    expect: {rows: [[early]]}
  - b: select xmin::text::bigint >= catalog_xmin::text::bigint from pg_replication_slots where slot_name = 'physical'
    until: {rows: [[true]]}
  - crash: second
  - promote: first
  - a: insert into t values ('timeline 3')
  - a: select data from pg_logical_slot_peek_changes('late', null, null)
    expect: {error: "42704"}
  - a: select data from pg_logical_slot_peek_changes('early', null, null, 'skip-empty-xacts', '1') where data like 'table%'
    expect:
      rows:
        - ["table public.t: INSERT: note[text]:'timeline 1'"]
        - ["table public.t: INSERT: note[text]:'timeline 2'"]
        - ["table public.t: INSERT: note[text]:'timeline 3'"]
