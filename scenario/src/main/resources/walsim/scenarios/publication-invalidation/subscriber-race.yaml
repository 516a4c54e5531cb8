description: A table is published during an insert, before a subscriber's initial sync of that table.
variants: [invalidations-not-distributed, publication-strong-lock]
nodes: {primary: {}, subscriber: {}}
sessions: {s1: primary, s2: primary, admin: subscriber}
steps:
  - s1: create table d (id bigint primary key, value bigint); create publication pb
  - admin: create table d (id bigint primary key, value bigint)
  # The subscription is enabled after the race, so that the search interleaves only the two sessions.
  - admin: create subscription sub connection 'primary' publication pb with (enabled = false)
  - s1: insert into d values (1, 10)
  - race:
      - - s2: insert into d values (2, 20)
      - - s1: alter publication pb add table d
  - admin: alter subscription sub enable; alter subscription sub refresh publication
  - catch-up: subscriber
  - s2: insert into d values (3, 30)
  - s1: insert into d values (4, 40)
  - catch-up: subscriber
  - admin: select id from d
    expect: {rows: [[1], [2], [3], [4]]}
