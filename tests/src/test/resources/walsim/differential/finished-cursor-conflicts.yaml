description: A cursor that has returned its last row still has a pin.
quiesce: true
min-postgres-version: 19
settings: {max_standby_streaming_delay: 0}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint); insert into t values (1, 0), (2, 0); delete from t where id = 2
  - reader: begin; declare c cursor for select id from t order by id; fetch all from c
  - writer: vacuum (truncate false) t
  - reader: fetch all from c
    expect: {error: "40001"}
