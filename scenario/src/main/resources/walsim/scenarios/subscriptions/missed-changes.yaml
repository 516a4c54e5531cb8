description: A subscriber misses the changes that a client consumed from its slot, and its promoted standby misses those not yet replayed.
nodes: {primary: {}, subscriber: {}, spare: {upstream: subscriber}}
sessions: {writer: primary, admin: subscriber, successor: spare}
steps:
  - writer: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - writer: create publication pt for table t; create publication pu for table u
  - admin: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - admin: create subscription twice connection 'primary' publication pt, pt
    expect: {error: "42710"}
  - admin: create subscription st connection 'primary' publication pt
  - admin: create subscription su connection 'primary' publication pu
  - catch-up: subscriber
  - admin: alter subscription st disable
  - sleep: 1s
  - writer: insert into t values (1, 1)
  - changes: {slot: st, publication: pt}
    expect: {rows: [[insert, t, 1, 1]]}
  - admin: alter subscription st enable
  - catch-up: subscriber
  - admin: select count(*) from t
    expect: {rows: [[0]]}
  - catch-up: spare
  - stop: spare
  - writer: insert into u values (1, 1)
  - catch-up: subscriber
  - crash: subscriber
  - start: spare
  - promote: spare
  - writer: insert into u values (2, 2)
  - catch-up: spare
  - successor: select * from u
    expect: {rows: [[2, 2]]}
