description: Two concurrent sessions can each remove the same table from a publication.
nodes: {primary: {}}
sessions: {a: primary, b: primary}
steps:
  - a: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - a: create table v (id bigint primary key, value bigint); create publication pb for table t, u
  - a: begin; alter publication pb set table t
  - b: alter publication pb set table v
    expect: waits
  - a: commit
  - await: b
  - a: select tablename from pg_publication_tables
    expect: {rows: [[v]]}
