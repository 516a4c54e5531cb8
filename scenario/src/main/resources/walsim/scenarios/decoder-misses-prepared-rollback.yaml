description: A two-phase slot gets past a rolled-back transaction whose subtransaction wrote to a file that it had created.
variants: [decoder-misses-prepared-rollback]
walsim-only: PostgreSQL 14 to 19 fail at each read of the slot
nodes: {primary: {}}
sessions: {writer: primary}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - writer: select slot_name from pg_create_logical_replication_slot('test', 'test_decoding', false, true)
  - writer: begin; savepoint s; truncate t; insert into t values (1, 10); prepare transaction 'p'
  - writer: rollback prepared 'p'
  # Removes the aborted row of pg_class, which has the new file.
  - writer: vacuum
  - writer: select count(*) > 0 from pg_logical_slot_get_changes('test', null, null)
    expect: {rows: [[true]]}
