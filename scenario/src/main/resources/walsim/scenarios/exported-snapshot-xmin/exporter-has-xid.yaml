description: An import races with vacuum and with the end of an exporter that has an xid, and so takes the proc array lock.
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
  - exporter: insert into t values (3, 30)
  - importer: begin isolation level repeatable read
  - race:
      - - cleaner: vacuum (truncate false) t
      - - importer: set transaction snapshot :'snapshot'
          expect: {one-of: [ok, {error: "55000"}, {error: "22023"}, {error: "42704"}]}
      - - exporter: commit
  # A successful import sees the deleted row. A late import has aborted its transaction block.
  - importer: select * from t order by id
    expect: {one-of: [{rows: [[1, 10], [2, 20]]}, {error: "25P02"}]}
