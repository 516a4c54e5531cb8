description: A standby keeps a prepared transaction across its own restart or crash, hides it from snapshots, and commits it after a promotion.
nodes: {east: {}, west: {upstream: east}}
sessions: {e: east, w: west}
steps:
  - e: create table log (n int)
  - e: begin; insert into log values (1); savepoint s; insert into log values (2); prepare transaction 'first'
  - stop: east
  - promote: west
  - w: commit prepared 'first'
  - follow: {east: west}
  - w: begin; insert into log values (3); savepoint s; insert into log values (4); prepare transaction 'second'
  - stop: west
  - restart: east
  - promote: east
  - e: select gid from pg_prepared_xacts
    expect: {rows: [[second]]}
  - follow: {west: east}
  - e: commit prepared 'second'
  - e: begin; insert into log values (5); savepoint s; insert into log values (6); prepare transaction 'third'
  - stop: east
  - crash: west
  - start: west
  - promote: west
  - w: select gid from pg_prepared_xacts
    expect: {rows: [[third]]}
  - follow: {east: west}
  # The standby starts from a shutdown checkpoint, and its snapshot must count the transaction as running.
  - stop: west
  - restart: east
  - e: begin isolation level repeatable read; select count(*) from log
    expect: {rows: [[4]]}
  - start: west
  - w: commit prepared 'third'
  - catch-up: east
  - e: select count(*) from log
    expect: {rows: [[4]]}
  - e: commit; select n from log order by n
    expect: {rows: [[1], [2], [3], [4], [5], [6]]}
