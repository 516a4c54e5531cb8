description: Replay of a prune record, a snapshot import on the standby and the end of the exporter run concurrently.
variants: [conflict-misses-importer]
walsim-only: PostgreSQL 15 can miss the importer, as the variant does.
settings: {max_standby_streaming_delay: 0}
sessions: {writer: primary, importer: standby, exporter: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - writer: insert into t values (1, 10), (2, 20)
  - catch-up: standby
  - importer: begin isolation level repeatable read
  - exporter: begin isolation level repeatable read; select pg_export_snapshot()
    save: snapshot
  - writer: delete from t where id = 1
  - catch-up: standby
  - pause: standby
  - writer: vacuum (truncate false) t
  - log-snapshot: primary
  - race:
      - - resume: standby
      - - importer: set transaction snapshot :'snapshot'; select count(*) from t
          expect: {one-of: [{rows: [[2]]}, {error: "40001"}, {error: "55000"}, {error: "22023"}, {error: "42704"}]}
      - - exporter: commit
          expect: {one-of: [ok, {error: "40001"}]}
