description: The exporter ends after the importer has found its snapshot, and the import fails.
variants: [import-xmin-shared-lock, import-xmin-exclusive-lock]
metrics: [proc-array-exclusive]
nodes: [{name: primary}]
sessions: {importer: primary, exporter: primary, cleaner: primary}
steps:
  # The importer connects first, so a horizon scan visits it before the exporter.
  - importer: create table t (id bigint primary key, value bigint)
  - importer: insert into t values (1, 10), (2, 20)
  - exporter: begin isolation level repeatable read; select pg_export_snapshot()
    save: snapshot
  - cleaner: delete from t where id = 1
  - importer: begin isolation level repeatable read
  - hold: importer at import-source-found
  - importer: set transaction snapshot :'snapshot'
    expect: waits
  - exporter: commit
  - release: importer
  - await: importer
    expect: {error: "55000"}
