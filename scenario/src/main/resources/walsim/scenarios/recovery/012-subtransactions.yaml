description: Subtransactions keep their xids across a restart, and over 64 of them commit or abort with their parent across failovers.
nodes: {east: {}, west: {upstream: east}}
sessions: {e: east, w: west}
steps:
  - e: create table numbers (n int); begin; insert into numbers values (0)
  - e: savepoint s; insert into numbers values ($i)
    repeat: 5
  - e: prepare transaction 'few'; checkpoint
  - restart: east
  # If the restart had reset the next xid, this rollback would abort one of the subtransactions.
  - e: begin; insert into numbers values (99); rollback; commit prepared 'few'
  - e: select count(*) from numbers
    expect: {rows: [[6]]}

  - e: delete from numbers; begin
  - e: savepoint s; insert into numbers values ($i)
    repeat: 127
  - e: commit
  - catch-up: west
  - w: &sum select sum(n) from numbers
    expect: &visible {rows: [[8128]]}
  - stop: east
  - promote: west
  - w: *sum
    expect: *visible
  - follow: {east: west}
  - e: *sum
    expect: *visible

  - w: delete from numbers; begin
  - w: savepoint s; insert into numbers values ($i)
    repeat: 127
  - w: prepare transaction 'many'
  - catch-up: east
  - e: *sum
    expect: &invisible {rows: [[null]]}
  - stop: west
  - promote: east
  - e: *sum
    expect: *invisible
  - follow: {west: east}
  - e: commit prepared 'many'; select sum(n) from numbers
    expect: *visible

  - e: delete from numbers; begin
  - e: savepoint s; insert into numbers values ($i)
    repeat: 201
  - e: prepare transaction 'many'
  - catch-up: west
  - w: *sum
    expect: *invisible
  - stop: east
  - promote: west
  - w: *sum
    expect: *invisible
  - follow: {east: west}
  - w: rollback prepared 'many'; select sum(n) from numbers
    expect: *invisible
