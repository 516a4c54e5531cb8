description: A backward cursor on a standby steps over index pages that vacuum deletes while the cursor is open.
settings: {max_standby_streaming_delay: -1}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders select g, g from generate_series(1, 2000) g
  - writer: delete from orders where id between 3 and 1800
  - catch-up: standby
  # The cursor's snapshot is too new to conflict, and its one pinned heap page has no dead rows.
  - reader: begin; declare c cursor for select id from orders where id <= 1900 order by id desc
  - reader: fetch 1 from c
    expect: {rows: [[1900]]}
  - writer: vacuum orders
  - catch-up: standby
  - reader: fetch 98 from c
  - reader: fetch all from c
    expect: {rows: [[1801], [2], [1]]}
