description: A standby starts and restarts while transactions from both sides of an xid wraparound are running.
variants: [running-xacts-sorted-numerically]
settings: {walsim.first_xid: 4294967294}
sessions: {before: primary, after: primary, reader: standby}
steps:
  - before: create table t (id bigint primary key, value bigint)
  # These transactions get the xids 4294967295 and 3.
  - before: begin; insert into t values (1, 10)
  - after: begin; insert into t values (2, 20)
  - start: standby
  - before: commit
  - restart: standby
  - catch-up: standby
  - reader: select id from t
    expect: {rows: [[1]]}
