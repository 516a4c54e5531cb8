description: A prepared TRUNCATE commits during a query, on a standby that started from a shutdown checkpoint and never took its lock.
variants: [prepared-drop-without-lock]
walsim-only: PostgreSQL 15 spins on the cursor's pinned page for as long as the cursor is open.
settings: {max_standby_streaming_delay: 100ms}
sessions: {loader: primary, finisher: primary, reader: standby}
steps:
  - loader: create table t (id bigint primary key, value bigint); insert into t select g, 0 from generate_series(1, 1000) g
  - loader: begin; truncate t; prepare transaction 'p1'
  - restart: primary
  - catch-up: standby
  - restart: standby
  - reader: begin; declare c cursor for select * from t order by id desc; fetch 1 from c
    expect: {rows: [[1000, 0]]}
  - finisher: commit prepared 'p1'
  - catch-up: standby
  - reader: fetch 900 from c
    expect: {error: "40001"}
