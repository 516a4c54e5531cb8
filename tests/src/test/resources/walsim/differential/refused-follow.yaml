description: A primary that has diverged from its new upstream is a primary again at its next start.
quiesce: true
settings: {archive_mode: on, walsim.archive_to: wal, walsim.restore_from: wal}
sessions: {old: primary}
steps:
  - old: create table t (id bigint primary key, value bigint)
  - promote: standby
  - old: insert into t values (1, 0)
  - follow: {primary: standby}
    expect: any
  - restart: primary
  - old: rollback
    expect: any
  - old: insert into t values (2, 0)
