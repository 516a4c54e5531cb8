description: A standby's snapshot that has overflowed is exported and imported.
variants: [standby-export-drops-xids]
sessions: {nested: primary, writer: primary, exporter: standby, importer: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - nested: begin; insert into t values (0, 0)
  - nested: savepoint s; insert into t values ($i, 0)
    repeat: 65
  - writer: insert into t values (100, 0)
  - catch-up: standby
  - exporter: begin isolation level repeatable read; select pg_export_snapshot()
    save: shared
  - importer: begin isolation level repeatable read; set transaction snapshot :'shared'
  - nested: commit
  - catch-up: standby
  - exporter: select count(*) from t
    expect: {rows: [[1]]}
  - importer: select count(*) from t
    expect: {rows: [[1]]}
