description: Under ANY 1 of two standbys, a failover to a fixed standby can lose a commit. The search finds how.
walsim-only: On real servers, timing decides whether the race loses the commit.
nodes:
  primary: {settings: {synchronous_standby_names: "ANY 1 (a, b)"}}
  a: {upstream: primary}
  b: {upstream: primary}
sessions: {writer: primary, reader: b}
steps:
  - writer: create table t (n int primary key)
  - catch-up: b
  - race:
      - - writer: insert into t values (1)
        - crash: primary
      - - restart: b
  - promote: b
  - reader: select count(*) from t
    expect: {rows: [[1]]}
