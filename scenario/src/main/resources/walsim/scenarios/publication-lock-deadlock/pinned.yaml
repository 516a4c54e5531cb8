description: The writer has locked one table when ALTER PUBLICATION begins, and then locks the other.
variants: [publication-strong-lock]
nodes: [{name: primary}]
sessions: {writer: primary, admin: primary}
steps:
  - admin: create table a (id bigint primary key, value bigint); create table b (id bigint primary key, value bigint)
  - admin: create publication pb
  - writer: begin; insert into b values (1, 1)
  - admin: alter publication pb add table a, b
    expect: {one-of: [ok, waits]}
  - writer: insert into a values (1, 1); commit
  - await: admin
