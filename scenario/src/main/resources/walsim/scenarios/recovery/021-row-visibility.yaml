description: A standby shows a change only after its commit, whether the transaction is ordinary or prepared.
sessions: {writer: primary, other: primary, reader: standby}
steps:
  - writer: create table notes (body text not null)
  - catch-up: standby
  - reader: &query select body from notes order by body
    expect: {rows: []}
  - other: insert into notes values ('draft')
  - catch-up: standby
  - reader: *query
    expect: {rows: [[draft]]}

  - writer: begin; update notes set body = 'final' returning body
    expect: {tag: UPDATE 1}
  - catch-up: standby
  - reader: *query
    expect: {rows: [[draft]]}
  - writer: commit
    expect: {tag: COMMIT}
  - catch-up: standby
  - reader: *query
    expect: {rows: [[final]]}

  - writer: delete from notes; begin; insert into notes values ('kept'); prepare transaction 'keep'
    expect: {tag: PREPARE TRANSACTION}
  - writer: begin; insert into notes values ('dropped'); prepare transaction 'drop'
    expect: {tag: PREPARE TRANSACTION}
  - catch-up: standby
  - reader: *query
    expect: {rows: []}
  - other: commit prepared 'keep'; rollback prepared 'drop'
  - catch-up: standby
  - reader: *query
    expect: {rows: [[kept]]}
