description: A promoted standby inserts into a table whose free pages a vacuum had recorded, and a later vacuum truncated.
sessions: {writer: primary, admin: standby}
steps:
  - writer: create table wide (n int, filler char(100))
  - writer: insert into wide select g, 'x' from generate_series(1, 2000) g
  - writer: delete from wide where n > 460
  # The prepared transaction's lock stops vacuum from truncating, so it records the empty pages as free.
  - writer: begin; lock table wide in row share mode; prepare transaction 'keeps-pages'
  - writer: vacuum wide; checkpoint
  - writer: insert into wide select g, 'x' from generate_series(2001, 3000) g
  - writer: delete from wide where n > 460; vacuum wide
  - catch-up: standby
  - admin: checkpoint
  - writer: rollback prepared 'keeps-pages'; vacuum wide; checkpoint; select pg_current_wal_lsn()
    save: truncated
  - admin: select pg_last_wal_replay_lsn() >= :'truncated'
    until: {rows: [[true]]}
  - promote: standby
  - admin: checkpoint
  - restart: standby
  - admin: insert into wide select g, 'x' from generate_series(1, 1000) g
    expect: {tag: INSERT 0 1000}
  - admin: select count(*) from wide
    expect: {rows: [[1460]]}
