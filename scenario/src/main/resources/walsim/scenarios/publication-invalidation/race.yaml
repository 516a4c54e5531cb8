description: A table is published while an insert into it runs.
variants: [invalidations-not-distributed, publication-strong-lock]
nodes: [{name: primary}]
sessions: {s1: primary, s2: primary}
steps:
  - s1: create publication pb
  - s1: select pg_create_logical_replication_slot('test', 'pgoutput')
  - s1: create table d (id bigint primary key, value bigint)
  - s1: insert into d values (1, 10)
  - race:
      - - s2: insert into d values (2, 20)
      - - s1: alter publication pb add table d
  - s2: insert into d values (3, 30)
  - s1: insert into d values (4, 40)
  - changes: {slot: test, publication: pb}
    expect:
      one-of:
        - rows: [[insert, d, 3, 30], [insert, d, 4, 40]]
        - rows: [[insert, d, 2, 20], [insert, d, 3, 30], [insert, d, 4, 40]]
