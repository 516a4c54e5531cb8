description: A standby starts from a shutdown checkpoint while a transaction with a subtransaction is prepared.
variants: [prepared-subxids-forgotten]
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - writer: begin; insert into t values (1, 10); savepoint s; insert into t values (2, 20); prepare transaction 'p'
  - restart: primary
  - catch-up: standby
  - restart: standby
  - reader: begin isolation level repeatable read; select id from t
    expect: {rows: []}
  - writer: commit prepared 'p'
  - catch-up: standby
  # A snapshot that treated the subtransaction as finished would now see row 2, but not row 1.
  - reader: select id from t
    expect: {rows: []}
