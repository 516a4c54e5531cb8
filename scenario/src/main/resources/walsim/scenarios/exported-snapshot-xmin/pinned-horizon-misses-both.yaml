description: The import and the end of the exporter happen after a horizon scan has visited the importer.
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
  - hold: cleaner at horizon-passed-proc
  - cleaner: vacuum (truncate false) t
    expect: waits
  # With the hand-off, the exporter's commit waits for the scan; with an exclusive lock, the import waits.
  - importer: set transaction snapshot :'snapshot'
    expect: {one-of: [ok, waits]}
  - exporter: commit
    expect: {one-of: [ok, waits]}
  - release: cleaner
  - await: cleaner
  - await: exporter
  - await: importer
    expect: {one-of: [ok, {error: "55000"}]}
  - importer: select * from t order by id
    expect: {one-of: [{rows: [[1, 10], [2, 20]]}, {error: "25P02"}]}
