description: After a crash, a slot repeats the changes since it was last saved, by a checkpoint or by a read that advanced its restart LSN.
nodes: {primary: {}}
sessions: {a: primary}
steps:
  - a: create table t (id bigint primary key, value bigint); create publication pb for table t
  - a: select pg_create_logical_replication_slot('test', 'pgoutput'); insert into t values (1, 10)
  - changes: test
  - a: insert into t values (2, 20); checkpoint
  # This read passes the checkpoint's running-xacts record.
  - changes: test
    expect: {rows: [[insert, t, 2, 20]]}
  - a: insert into t values (3, 30)
  - changes: test
  - a: insert into t values (4, 40)
  - changes: test
  - crash: primary
  - start: primary
  - changes: test
    expect: {rows: [[insert, t, 3, 30], [insert, t, 4, 40]]}
  - a: checkpoint
  - crash: primary
  - start: primary
  - changes: test
    expect: {rows: []}
  - a: insert into t values (5, 50)
  - changes: test
  - restart: primary
  - changes: test
    expect: {rows: []}
