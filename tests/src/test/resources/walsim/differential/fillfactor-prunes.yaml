description: A scan prunes a page that has less free space than its fillfactor reserves.
quiesce: true
settings: {max_standby_streaming_delay: 0}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id int primary key, n int, pad char(300) default '') with (fillfactor = 10)
  - writer: insert into t values (1, 0), (2, 0)
  - reader: begin isolation level repeatable read; select count(*) from t
  - writer: update t set n = 1 where id = 1
  - writer: select id from t order by id
  - reader: select count(*) from t
    expect: {error: "40001"}
