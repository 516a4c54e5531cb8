description: The errors of slots and publications.
settings: {max_replication_slots: 1}
sessions: {a: primary, reader: standby}
steps:
  - a: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - a: select pg_create_logical_replication_slot('Test', 'pgoutput')
    expect: {error: "42602"}
  - a: begin; insert into t values (1, 1); select pg_create_logical_replication_slot('test', 'pgoutput')
    expect: {error: "25001"}
  - a: rollback; select pg_create_logical_replication_slot('test', 'pgoutput')
  - a: select pg_create_logical_replication_slot('test', 'pgoutput')
    expect: {error: "42710"}
  - a: select pg_create_logical_replication_slot('second', 'pgoutput')
    expect: {error: "53400"}
  - a: insert into t values (1, 1); create publication pb for table t; create publication every for all tables
  - changes: second
    expect: {error: "42704"}
  - a: select pg_drop_replication_slot('test'); select pg_drop_replication_slot('test')
    expect: {error: "42704"}
  - a: create publication pb
    expect: {error: "42710"}
  - a: alter publication pb add table t
    expect: {error: "42710"}
  - a: alter publication pb drop table u
    expect: {error: "42704"}
  - a: alter publication every add table t
    expect: {error: "55000"}
  - a: alter publication pb set table u; drop table t
  - catch-up: standby
  - reader: select pubname, tablename from pg_publication_tables
    expect: {rows: [[every, u], [pb, u]]}
  - reader: create publication second
    expect: {error: "25006"}
