description: A sequence's record covers 32 later values, so a crash or a promotion skips values and never repeats one.
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id serial primary key, note text)
  - writer: insert into orders (note) values ('a'), ('b')
  - crash: primary
  - start: primary
  - writer: insert into orders (note) values ('c') returning id
    expect: {rows: [[34]]}
  - writer: begin; truncate orders restart identity; insert into orders default values; rollback
  - writer: insert into orders (note) values ('d') returning id
    expect: {rows: [[35]]}
  - catch-up: standby
  - reader: select nextval('orders_id_seq')
    expect: {error: "25006"}
  - crash: primary
  - promote: standby
  - reader: insert into orders (note) values ('e')
  - reader: select id, note from orders order by id
    expect: {rows: [[1, a], [2, b], [34, c], [35, d], [67, e]]}
