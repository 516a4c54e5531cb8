description: A two-phase slot returns a transaction at its PREPARE, and a plain slot at its commit.
nodes: [{name: primary}]
sessions: {a: primary}
steps:
  - a: create table t (id bigint primary key, value bigint); create publication pb for table t
  - a: select pg_create_logical_replication_slot('early', 'pgoutput', false, true)
  - a: select pg_create_logical_replication_slot('late', 'pgoutput')
  - a: select slot_name, two_phase from pg_replication_slots
  - a: begin; insert into t values (1, 10); prepare transaction 'p1'
  - a: begin; insert into t values (2, 20); prepare transaction 'p2'
  - a: begin; lock table t in row share mode; prepare transaction 'empty'; commit prepared 'empty'
  - changes: early
    expect: {rows: [[insert, t, 1, 10], [prepare, p1, null, null], [insert, t, 2, 20], [prepare, p2, null, null]]}
  - changes: late
    expect: {rows: []}
  - restart: primary
  # The decoder detects that this transaction is already rolled back, and stops at its first change.
  - a: begin; insert into t values (3, 30); prepare transaction 'p3'; rollback prepared 'p3'
  - a: rollback prepared 'p1'; commit prepared 'p2'
  - changes: early
    expect:
      rows: [[prepare, p3, null, null], [rollback prepared, p3, null, null], [rollback prepared, p1, null, null], [commit prepared, p2, null, null]]
  - changes: late
    expect: {rows: [[insert, t, 2, 20]]}
