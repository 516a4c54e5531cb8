description: A slot yields the old key or row that the replica identity selects, and the columns that a table had at each change.
settings: {logical_decoding_work_mem: 64kB}
nodes: [{name: primary}]
sessions: {a: primary, b: primary}
steps:
  - a: create table k (note text, x int, y int, primary key (y, x)); create table log (note text, x int)
  - a: create publication pb for table k, log
  - a: select pg_create_logical_replication_slot('test', 'pgoutput')
  - a: insert into k values ('one', 1, 2); update k set note = null; update k set x = 3; delete from k
  - changes: test
    expect:
      rows:
        - [insert, k, one, 1, 2]
        - [update, k, null, 1, 2]
        - [old key, k, null, 1, 2]
        - [update, k, null, 3, 2]
        - [delete, k, null, 3, 2]
  - a: insert into log values ('same', 1), ('same', 1)
  - a: update log set x = 2 where false
    expect: {error: "55000", message: cannot update table "log" because it does not have a replica identity and publishes updates}
  - a: delete from log
    expect: {error: "55000", message: cannot delete from table "log" because it does not have a replica identity and publishes deletes}
  - a: alter table k replica identity nothing; delete from k
    expect: {error: "55000"}
  - a: alter table log replica identity full; update log set x = 2
  # The column is added while b's transaction is open, and before that transaction reaches the table.
  - b: begin; insert into k values ('open', 0, 0)
  - a: alter table log add column price numeric(6, 2) default 1.5
  - b: delete from log; commit
  - changes: test
    expect:
      rows:
        - [insert, log, same, 1, null]
        - [insert, log, same, 1, null]
        - [old row, log, same, 1, null]
        - [update, log, same, 2, null]
        - [old row, log, same, 1, null]
        - [update, log, same, 2, null]
        - [insert, k, open, 0, 0]
        - [delete, log, same, 2, "1.50"]
        - [delete, log, same, 2, "1.50"]
  # Rows of many sizes are spilled to disk, and the slot check compares each of them.
  - a: |
      begin;
      insert into log select repeat('x', g * 7 % 900), g from generate_series(1, 300) g;
      alter table log add column done boolean;
      update log set done = true where x = 128; update log set done = false where x = 3;
      commit
  - changes: test
