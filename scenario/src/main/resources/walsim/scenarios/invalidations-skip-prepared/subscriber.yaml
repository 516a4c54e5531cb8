description: A table is published between a PREPARE that was skipped while two_phase was pending and its commit.
variants: [invalidations-skip-prepared]
walsim-only: PostgreSQL 15 loses the last row, as the variant does
min-postgres-version: 15
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber, blocker: subscriber}
steps:
  - writer: create table t (id bigint primary key, value bigint); create table d (id bigint primary key, value bigint)
  - writer: insert into t values (1, 10); create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint); create table d (id bigint primary key, value bigint)
  - blocker: begin; insert into t values (1, 0)
  - admin: create subscription sub connection 'primary' publication pb with (two_phase)
  - catch-up: subscriber
    expect: waits
  - writer: begin; insert into d values (2, 20); prepare transaction 'p1'
  - catch-up: subscriber
    expect: waits
  - blocker: rollback
  - await: subscriber
  - await: subscriber
  - writer: alter publication pb add table d
  - admin: alter subscription sub refresh publication with (copy_data = false)
  - writer: commit prepared 'p1'; insert into d values (3, 30)
  - catch-up: subscriber
  - admin: select id from d
    expect: {rows: [[3]]}
