description: The startup process launches the WAL receiver, so a standby that loses its connection while replay is paused reconnects only after it resumes.
nodes:
  primary:
  standby: {upstream: primary}
sessions: {writer: primary, reader: standby}
quiesce: true
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - pause: standby
  - writer: select pg_terminate_backend(pid) from pg_stat_replication
  - writer: select count(*) from pg_stat_replication
    expect: {rows: [[0]]}
  - resume: standby
  - writer: select count(*) from pg_stat_replication
    expect: {rows: [[1]]}
  - pause: standby
  - writer: insert into t values (1, 0)
  - restart: primary
  - writer: insert into t values (2, 0)
  - promote: standby
  - reader: select id from t
    expect: {rows: [[1]]}
