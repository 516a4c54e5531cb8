description: The modes of a transaction apply in order, and only until its first snapshot.
sessions: {a: primary, reader: standby}
steps:
  - a: create table t (k int); create sequence counter
  - a: begin isolation level read uncommitted; show transaction_isolation
    expect: {rows: [[read uncommitted]]}
  # These commands read no row, but take the first snapshot.
  - a: discard plans; set transaction isolation level read committed
    expect: {error: 25001}
  - a: rollback; begin; analyze t; set transaction not deferrable
    expect: {error: 25001}
  - a: rollback; begin; deallocate all; set transaction isolation level repeatable read
    expect: {error: 25001}
  - a: rollback; set session characteristics as transaction deferrable
  - a: begin; set default_transaction_deferrable = 'of'; show transaction_deferrable
    expect: {rows: [[on]]}
  - a: rollback; begin read only; select nextval('t')
    expect: {error: 42809}
  - catch-up: standby
  # A BEGIN that fails opens no block.
  - reader: begin read write, read only
    expect: {error: 0A000}
  - reader: lock missing in share mode
    expect: {error: 25006}
  - reader: create table u as select missing
    expect: {error: 42703}
  - reader: copy missing from stdin
    expect: {error: 25006}
  - reader: insert into t values (1 / 0)
    expect: {error: 22012}
