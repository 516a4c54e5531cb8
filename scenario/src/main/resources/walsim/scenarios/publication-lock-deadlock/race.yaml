description: A writer and ALTER PUBLICATION lock two tables in opposite orders, and neither waits.
variants: [publication-strong-lock]
nodes: [{name: primary}]
sessions: {writer: primary, admin: primary}
steps:
  - admin: create table a (id bigint primary key, value bigint); create table b (id bigint primary key, value bigint)
  - admin: create publication pb
  - race:
      - - writer: begin; insert into b values (1, 1); insert into a values (1, 1); commit
      - - admin: alter publication pb add table a, b
