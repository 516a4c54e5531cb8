description: A subscriber copies a table from a standby while the primary writes to it, and misses no row.
walsim-only: Each slot waits for the primary's next periodic running-xacts record, which takes 15 seconds.
settings: {hot_standby_feedback: on}
nodes: {primary: {}, standby: {upstream: primary}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id int primary key); insert into t values (1); create publication pb for table t
  - catch-up: standby
  - admin: create table t (id int primary key)
  - admin: create subscription sub connection 'standby' publication pb
    expect: waits
  - log-snapshot: primary
  - await: admin
  - writer: begin; insert into t values (2)
  - log-snapshot: primary
  - race:
      - - writer: commit; insert into t values (3)
      - - log-snapshot: primary
  - log-snapshot: primary
  - catch-up: standby
  - admin: select id from t order by id
    until: {rows: [[1], [2], [3]]}
