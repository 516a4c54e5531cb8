description: A standby that has written no page since its start can stop at an earlier target after a crash.
quiesce: true
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (n int); select pg_create_restore_point('here') is not null
  - writer: insert into t values (1)
  - log-snapshot: primary
  - crash: standby
  - configure: {standby: {recovery_target_name: here}}
  - restart: standby
  - reader: select count(*) from t
    expect: {rows: [[0]]}
