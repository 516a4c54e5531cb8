description: Replay waits for a query's snapshot, and the query for a lock that only replay can release.
variants: [snapshot-wait-deadlock-undetected]
walsim-only: PostgreSQL 15 waits indefinitely, as the variant does.
settings: {max_standby_streaming_delay: -1}
sessions: {locker: primary, writer: primary, reader: standby}
steps:
  - writer: create table a (id bigint primary key, value bigint); create table b (id bigint primary key, value bigint)
  - writer: insert into b values (1, 10)
  - catch-up: standby
  - reader: begin isolation level repeatable read; select count(*) from b
  - writer: delete from b
  - locker: begin; lock table a
  # Replay blocks at this prune record, and never reaches the commit that would release the lock on table a.
  - writer: vacuum (truncate false) b
  - locker: commit
  - catch-up: standby
    expect: waits
  - reader: select count(*) from a
    expect: {error: "40001"}
  - await: standby
