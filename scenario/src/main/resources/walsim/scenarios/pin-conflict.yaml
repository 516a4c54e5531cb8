description: A cursor that pins a pruned page blocks replay, and a cursor that pins another page does not.
settings: {max_standby_streaming_delay: 200ms}
sessions: {writer: primary, near: standby, far: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  # A page holds 185 rows. Both snapshots will be too new to see the deleted one.
  - writer: insert into orders select g, 0 from generate_series(1, 300) g
  - writer: delete from orders where id = 5
  - catch-up: standby
  - near: begin; declare c cursor for select id from orders order by id; fetch 1 from c
    expect: {rows: [[1]]}
  - far: begin; declare c cursor for select id from orders order by id desc; fetch 1 from c
    expect: {rows: [[300]]}
  - writer: vacuum orders
  - catch-up: standby
  - near: fetch 1 from c
    expect: {error: "40001", message: buffer pin for too long}
  - far: fetch 1 from c
    expect: {rows: [[299]]}
