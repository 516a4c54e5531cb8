description: A snapshot is imported on a standby while replay waits for its exporter.
variants: [conflict-misses-importer]
walsim-only: PostgreSQL 15 misses the importer, as the variant does, and counts 1 row at the end.
sessions: {writer: primary, exporter: standby, importer: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - writer: insert into t values (1, 10), (2, 20)
  - catch-up: standby
  - exporter: begin isolation level repeatable read; select pg_export_snapshot()
    save: snapshot
  - writer: delete from t where id = 1; vacuum (truncate false) t
  - log-snapshot: primary
  - sleep: 1s
  - importer: begin isolation level repeatable read; set transaction snapshot :'snapshot'; select count(*) from t
    expect: {rows: [[2]]}
  - exporter: commit
  - sleep: 2s
  - importer: select count(*) from t
    expect: {rows: [[2]]}
  - importer: commit
  - catch-up: standby
