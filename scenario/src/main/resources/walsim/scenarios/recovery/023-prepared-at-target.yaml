description: A transaction that is prepared before the restore point can be committed after the point-in-time recovery.
nodes:
  primary: {settings: {archive_mode: on, walsim.archive_to: wal}}
  copy:
    settings: {walsim.restore_from: wal, walsim.standby_mode: off, recovery_target_name: prepared, recovery_target_action: promote}
sessions: {writer: primary, owner: copy}
steps:
  - backup: {base: primary}
  - writer: |
      create table t (n int);
      begin; insert into t values (1); prepare transaction 'first';
      select pg_create_restore_point('prepared');
      insert into t values (2);
      select pg_walfile_name(pg_switch_wal())
    save: segment
  - writer: select last_archived_wal >= :'segment' from pg_stat_archiver
    until: {rows: [[t]]}
  - restore: {copy: base}
  - start: copy
  - owner: commit prepared 'first'; select * from t
    expect: {rows: [[1]]}
  - owner: insert into t values (3); checkpoint
  - crash: copy
  - start: copy
  - owner: select * from t order by n
    expect: {rows: [[1], [3]]}
