description: Replay needs a cleanup lock on a page that a blocked query has pinned, and cancels the query regardless of the delay.
settings: {max_standby_streaming_delay: -1, deadlock_timeout: 200ms}
sessions: {writer: primary, locker: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: create table notes (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 10), (2, 20)
  - writer: delete from orders where id = 2
  - locker: begin; lock table notes
  - catch-up: standby
  - reader: begin; declare c cursor for select id from orders order by id; fetch 1 from c
  - reader: select count(*) from notes
    expect: waits
  # After deadlock_timeout, startup cancels any holder of the pin that waits for a lock.
  - writer: vacuum orders
  - catch-up: standby
  - await: reader
    expect: {error: "40001", message: buffer deadlock with recovery}
