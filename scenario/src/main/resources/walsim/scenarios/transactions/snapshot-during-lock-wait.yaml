description: A READ COMMITTED query has a snapshot while it waits for its table's lock, so replay of a vacuum cancels it.
settings: {max_standby_streaming_delay: 0}
sessions: {writer: primary, locker: primary, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - writer: insert into u values (1, 10), (2, 20)
  # The delete has the older xid, so the locker does not hold back the vacuum.
  - writer: begin; delete from u where id = 1
  - locker: begin; lock t
  - catch-up: standby
  - reader: select * from t
    expect: waits
  - writer: commit; vacuum (truncate false) u
  - await: reader
    expect: {error: 40001}
