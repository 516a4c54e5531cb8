description: A cursor that has returned its last row holds no pin, but from PostgreSQL 19 on it blocks the replay of a vacuum.
variants: [finished-scan-keeps-pin]
settings: {max_standby_streaming_delay: 0}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint); insert into t values (1, 0), (2, 0)
  - writer: delete from t where id = 2
  - catch-up: standby
  - reader: begin; declare c cursor for select id from t order by id; fetch all from c
    expect: {rows: [[1]]}
  - writer: vacuum (truncate false) t
  - catch-up: standby
  - reader: fetch all from c
    expect: {one-of: [{rows: []}, {error: "40001"}]}
