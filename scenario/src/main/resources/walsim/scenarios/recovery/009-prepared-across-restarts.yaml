description: Prepared transactions with savepoints and DDL survive clean restarts and crashes of a primary, and reach its standby.
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table log (n int)
  # A clean restart restores them from the checkpoint.
  - writer: begin; insert into log values (1); savepoint s; create table kept1 (n int); insert into log values (2); prepare transaction 'keep'
  - writer: begin; insert into log values (-1); savepoint s; create table lost (n int); insert into log values (-2); prepare transaction 'drop'
  - restart: primary
  - writer: commit prepared 'keep'; rollback prepared 'drop'
  # Crash recovery restores them from the WAL, where one identifier is used three times.
  - writer: checkpoint; begin; insert into log values (3); savepoint s; insert into log values (4); prepare transaction 'keep'; commit prepared 'keep'
  - writer: begin; insert into log values (5); savepoint s; create table kept2 (n int); insert into log values (6); prepare transaction 'keep'
  - writer: begin; insert into log values (-3); savepoint s; create table lost (n int); insert into log values (-4); prepare transaction 'drop'
  - crash: primary
  - start: primary
  - writer: commit prepared 'keep'; rollback prepared 'drop'
  # The replay of a commit frees the identifier and the locks.
  - crash: primary
  - start: primary
  - writer: begin; lock table log nowait; insert into log values (7); prepare transaction 'keep'; commit prepared 'keep'
  - catch-up: standby
  - reader: select count(*) from pg_prepared_xacts
    expect: {rows: [[0]]}
  # A restartpoint and a checkpoint, which logs the lock again, come between the two phases.
  - writer: begin; create table kept3 (n int); savepoint s; insert into kept3 values (8); prepare transaction 'keep'; checkpoint
  - catch-up: standby
  - reader: checkpoint
  - writer: commit prepared 'keep'
  - catch-up: standby
  - reader: select count(*) from pg_prepared_xacts
    expect: {rows: [[0]]}
  - reader: select n from kept3
    expect: {rows: [[8]]}
  - writer: select n from log order by n
    expect: &committed {rows: [[1], [2], [3], [4], [5], [6], [7]]}
  - reader: select n from log order by n
    expect: *committed
  - reader: select * from kept1; select * from kept2; select * from lost
    expect: {error: 42P01, message: lost}
