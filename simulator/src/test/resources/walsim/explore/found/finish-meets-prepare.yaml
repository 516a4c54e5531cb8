description: A ROLLBACK PREPARED that begins before the PREPARE can still be the one that ends it.
nodes:
  primary: {}
sessions: {owner1: primary, setup1: primary, admin2: primary, writer1: primary, writer3: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); insert into t select g, 0 from generate_series(1, 12) g; create publication moving for all tables
  - owner1: select pg_create_logical_replication_slot('test', 'pgoutput', false, true)
  - writer3: update t set value = value + 1 where id between 9 and 14
  - writer1: begin; update t set value = value + 1 where id = 1
  - race:
      - - admin2: checkpoint
      - - writer3: rollback prepared 'p5'
      - - writer1: prepare transaction 'p5'
  - changes: {slot: test, publication: moving}
