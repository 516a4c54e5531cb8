description: A table is published between a PREPARE that precedes a slot's consistent point and its commit.
variants: [invalidations-skip-prepared]
walsim-only: PostgreSQL 15 loses the last two rows, as the variant does
min-postgres-version: 15
nodes: [{name: primary}]
sessions: {admin: primary, a: primary, b: primary, c: primary}
steps:
  - admin: create table t (id bigint primary key, value bigint); create table d (id bigint primary key, value bigint)
  - admin: create publication pb
  - a: begin; insert into t values (1, 10)
  - admin: select pg_create_logical_replication_slot('test', 'pgoutput', false, true)
    expect: waits
  - b: begin; insert into t values (2, 20)
  - a: commit
  - sleep: 300ms
  - c: begin; insert into d values (2, 20); prepare transaction 'p'
  - b: commit
  - await: admin
  - admin: alter publication pb add table d
  - c: commit prepared 'p'; insert into d values (3, 30); insert into d values (4, 40)
  - changes: test
    expect: {rows: [[prepare, p, null, null], [commit prepared, p, null, null], [insert, d, 3, 30], [insert, d, 4, 40]]}
