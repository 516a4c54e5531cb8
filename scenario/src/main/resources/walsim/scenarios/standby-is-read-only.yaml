description: A standby refuses writes, strong locks and two-phase commit.
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: begin; insert into orders values (1, 10); prepare transaction 'p1'
  - catch-up: standby
  - reader: insert into orders values (2, 20)
    expect: {error: "25006"}
  - reader: insert into notes values (2, 20)
    expect: {error: "42P01"}
  # The statement is rejected even though it would change no row.
  - reader: delete from orders where id = 7
    expect: {error: "25006"}
  - reader: create table notes (id bigint primary key, value bigint)
    expect: {error: "25006"}
  - reader: truncate orders
    expect: {error: "25006"}
  - reader: vacuum orders
    expect: {error: "25006"}
  - reader: commit prepared 'p1'
    expect: {error: "25006"}
  # RowExclusiveLock is the strongest that a query may take.
  - reader: begin; lock table orders in row exclusive mode
  - reader: lock table orders in share mode
    expect: {error: "25006"}
  - reader: rollback; begin; prepare transaction 'p2'
    expect: {error: "25006"}
  # CHECKPOINT is allowed, and performs a restartpoint.
  - reader: rollback; checkpoint
