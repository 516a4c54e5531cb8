description: A base backup ends its segment, so the next checkpoint removes no WAL that the new standby needs.
settings: {wal_keep_size: 0}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id int)
  - backup: standby
  - writer: select pg_switch_wal(); checkpoint
  - start: standby
  - writer: insert into t values (1)
  - catch-up: standby
  - reader: select * from t
    expect: {rows: [[1]]}
