description: A subtransaction locks a table while the primary logs a standby snapshot.
variants: [subxact-lock-released-early]
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - writer: begin; savepoint s
  - disconnect: standby
  # A lock in the standby snapshot's lock list is logged again, under the top-level xid.
  - race:
      - - log-snapshot: primary
      - - writer: lock table t
  - connect: standby
  - catch-up: standby
  - reader: select count(*) from t
    expect: waits
  - writer: commit
  - await: reader
    expect: {rows: [[0]]}
