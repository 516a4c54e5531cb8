description: A standby follows its promoted sibling with one WAL receiver, and a later backup follows an archiving primary that was restarted as a standby and promoted.
settings: {archive_mode: on, walsim.archive_to: wal}
nodes: {primary: {}, heir: {upstream: primary}, sibling: {upstream: primary}}
sessions: {old: primary, new: heir, reader: sibling}
steps:
  - old: select count(*) from pg_stat_replication
    until: {rows: [[2]]}
  - old: create table t (n int); insert into t select generate_series(1, 100)
  # A clean shutdown sends all WAL to both standbys.
  - stop: primary
  - new: select pg_promote()
    expect: {rows: [[t]]}
  - follow: {sibling: heir}
  - reader: select pid from pg_stat_wal_receiver
    save: receiver
  - new: insert into t select generate_series(101, 200)
  - catch-up: sibling
  - reader: select count(*) from t
    expect: {rows: [[200]]}
  - reader: select pid = :'receiver', received_tli from pg_stat_wal_receiver
    expect: {rows: [[t, 2]]}

  - stop: sibling
  - backup: sibling
  - detach: heir
  - promote: heir
  - start: sibling
  - new: insert into t values (201)
  - catch-up: sibling
  - reader: select count(*) from t
    expect: {rows: [[201]]}
  - reader: select received_tli from pg_stat_wal_receiver
    expect: {rows: [[3]]}
