description: A transaction whose exported snapshot was never imported ends without the proc array lock.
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
  - exporter: commit
    expect: {at-most: {proc-array-exclusive: 0}}
  - importer: set transaction snapshot :'snapshot'
    expect: {error: "22023"}
