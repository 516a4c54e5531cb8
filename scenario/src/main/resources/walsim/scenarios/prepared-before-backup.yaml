description: The startup process holds the lock of a transaction prepared before the backup, and promotion restores its weaker locks.
sessions: {writer: primary, open: primary, first: standby, second: standby, admin: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: create table items (id bigint primary key, value bigint)
  - writer: create table notes (id bigint primary key, value bigint)
  - writer: begin; lock table orders; insert into items values (1, 10); prepare transaction 'p1'
  - open: begin; lock table notes
  - start: standby
  - first: select count(*) from orders
    expect: waits
  - second: select count(*) from notes
    expect: waits
  # Until promotion, the GID is only in pg_twophase.
  - admin: select gid from pg_prepared_xacts order by gid
    expect: {rows: []}
  - crash: primary
  - promote: standby
  # The lock of the open, unprepared transaction has been released.
  - await: second
    expect: {rows: [[0]]}
  - admin: select gid from pg_prepared_xacts order by gid
    expect: {rows: [[p1]]}
  # The insert's RowExclusiveLock has no WAL lock record; promotion has restored it.
  - admin: begin; lock table items in share mode nowait
    expect: {error: "55P03"}
  - admin: rollback; commit prepared 'p1'
  - await: first
    expect: {rows: [[0]]}
