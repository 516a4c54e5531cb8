description: A query that holds a buffer pin that replay waits for fails as soon as it would wait for a lock.
settings: {max_standby_streaming_delay: -1}
sessions: {writer: primary, locker: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: create table notes (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 10), (2, 20)
  - writer: delete from orders where id = 2
  - locker: begin; lock table notes
  - catch-up: standby
  - reader: begin; declare c cursor for select id from orders order by id; fetch 1 from c
  - writer: vacuum orders
  - catch-up: standby
    expect: waits
  # Only replay could release this lock.
  - reader: select count(*) from notes
    expect: {error: "40P01", message: buffer deadlock with recovery}
  - await: standby
