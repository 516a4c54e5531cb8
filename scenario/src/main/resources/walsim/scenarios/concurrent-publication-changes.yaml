description: From PostgreSQL 15 on, ALTER PUBLICATION waits for another transaction that has altered the publication.
variants: [alter-publication-shares-lock]
nodes: {primary: {}}
sessions: {first: primary, second: primary}
steps:
  - first: create table t (id int primary key); create table u (id int primary key); create publication p
  - first: begin; alter publication p add table t
  - second: alter publication p add table u
    expect: {one-of: [waits, ok]}
  - first: commit
  - await: second
