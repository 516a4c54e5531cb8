description: A running-xacts record is logged and a transaction begins during the checkpoint of a standby's base backup.
variants: [running-xacts-gap-untracked]
walsim-only: PostgreSQL can take the transaction for finished, as the variant does.
sessions: {writer: primary, other: primary, reader: standby}
steps:
  - writer: create table t (id bigint)
  - race:
      - - backup: standby
      - - log-snapshot: primary
        - writer: begin; insert into t values (1)
  # A later commit puts the open transaction below the snapshot's xmax.
  - other: insert into t values (2)
  - start: standby
  - catch-up: standby
  - reader: begin isolation level repeatable read; select id from t
    expect: {rows: [[2]]}
  - writer: commit
  - catch-up: standby
  - reader: select id from t
    expect: {rows: [[2]]}
