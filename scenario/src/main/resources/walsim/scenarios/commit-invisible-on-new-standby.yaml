description: A commit waits under remote_apply for a standby that is then built from a base backup.
variants: [standby-snapshot-xmax-lags]
walsim-only: PostgreSQL's standby returns no row, although the commit has returned.
settings: {synchronous_standby_names: standby, synchronous_commit: remote_apply}
sessions: {admin: primary, writer: primary, reader: standby}
steps:
  - admin: set synchronous_commit = local; create table t (id bigint primary key, value bigint)
  - writer: insert into t values (1, 0)
    expect: waits
  - start: standby
  - await: writer
  - reader: select pg_current_snapshot(); select * from t
    expect: {rows: [[1, 0]]}
