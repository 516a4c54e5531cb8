description: PREPARE TRANSACTION outside a block, in a failed one, with an open cursor, and in one that began on a standby.
sessions: {a: primary, reader: standby}
steps:
  - a: create table t (id bigint primary key, value bigint); insert into t values (1, 10), (2, 20)
  - a: prepare transaction 'outside'
  - a: begin; declare c cursor for select * from t; fetch c; savepoint s; insert into t values (1, 11)
    expect: {error: 23505}
  - a: prepare transaction 'failed'; fetch c
    expect: {error: 34000}
  - a: begin; declare c cursor for select * from t; savepoint s; prepare transaction 'cursor'
  - a: begin; savepoint s; prepare transaction 'cursor'
    expect: {error: 42710}
  - a: select gid from pg_prepared_xacts
    expect: {rows: [[cursor]]}
  - catch-up: standby
  - reader: commit prepared 'cursor'
    expect: {error: 25006, message: during recovery}
  - reader: begin; select * from missing
    expect: {error: 42P01}
  - reader: prepare transaction 'standby'
    expect: {error: 25006, message: during recovery}
  - reader: rollback; begin; select count(*) from t
  - promote: standby
  - reader: prepare transaction 'promoted'; select gid from pg_prepared_xacts
    expect: {rows: [[cursor], [promoted]]}
