description: A subscriber copies the rows from before a table was published, and is sent the later ones.
variants: [invalidations-not-distributed, publication-strong-lock]
nodes: {primary: {}, subscriber: {}}
sessions: {s1: primary, s2: primary, admin: subscriber}
steps:
  - s1: create table d (id bigint primary key, value bigint); create publication pb
  - admin: create table d (id bigint primary key, value bigint)
  - admin: create subscription sub connection 'primary' publication pb
  - s1: insert into d values (1, 10)
  - s2: begin; insert into d values (2, 20)
  - s1: alter publication pb add table d
    expect: {one-of: [ok, waits]}
  - s2: commit
  - await: s1
  - admin: alter subscription sub refresh publication
  - catch-up: subscriber
  - s2: insert into d values (3, 30)
  - s1: insert into d values (4, 40)
  - catch-up: subscriber
  - admin: select id from d
    expect: {rows: [[1], [2], [3], [4]]}
