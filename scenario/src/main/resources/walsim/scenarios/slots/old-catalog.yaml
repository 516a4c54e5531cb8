description: A change is decoded with its historic catalog, which the slot protects from vacuum across a restart.
nodes: [{name: primary}]
sessions: {a: primary}
steps:
  - a: create publication everything for all tables; create publication few
  - a: select pg_create_logical_replication_slot('test', 'pgoutput')
  - a: select pg_create_logical_replication_slot('second', 'pgoutput')
  - a: create table t (id bigint primary key, value bigint); insert into t values (1, 10)
  - a: begin; insert into t values (2, 20); alter publication few add table t; insert into t values (3, 30); commit
  - a: alter publication few drop table t; insert into t values (4, 40)
  - a: begin; drop table t; create table u (id bigint primary key, value bigint); insert into u values (5, 50); drop table u; commit
  - a: drop publication few
  - restart: primary
  - a: vacuum
  - changes: {slot: test, publication: everything}
    expect: {rows: [[insert, t, 1, 10], [insert, t, 2, 20], [insert, t, 3, 30], [insert, t, 4, 40], [insert, u, 5, 50]]}
  - changes: {slot: second, publication: few}
    expect: {rows: [[insert, t, 3, 30]]}
