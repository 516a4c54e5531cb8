description: A standby's first running-xacts record is logged during a PREPARE.
variants: [running-xacts-duplicate-xid]
settings: {walsim.log_standby_snapshots: off}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - backup: standby
  - writer: begin; insert into t values (1, 10)
  - race:
      - - writer: prepare transaction 'p'
      - - log-snapshot: primary
  - start: standby
  - reader: select count(*) from t
    expect: {rows: [[0]]}
