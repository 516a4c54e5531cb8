description: A standby in SNAPSHOT_PENDING gets a complete running-xacts record that lists an xid already in KnownAssignedXids.
variants: [known-xids-not-reset]
sessions: {nested: primary, writer: primary, reader: standby}
steps:
  - nested: create table t (id bigint primary key, value bigint)
  - nested: begin
  - nested: savepoint s; insert into t values ($i, 0)
    repeat: 65
  - start: standby
  - writer: begin; insert into t values (100, 0)
  - nested: commit
  - log-snapshot: primary
  - catch-up: standby
  - reader: select count(*) from t
    expect: {rows: [[65]]}
