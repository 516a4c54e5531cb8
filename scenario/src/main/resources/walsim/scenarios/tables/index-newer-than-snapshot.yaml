description: A snapshot from before CREATE INDEX still finds the old version of a HOT-updated row, which the index lacks.
sessions: {writer: primary, old-primary: primary, old-standby: standby, reader: standby}
steps:
  - writer: create table items (id int, label text, price numeric(6, 2))
  - writer: insert into items values (1, 'old', 1.5), (2, null, null)
  - catch-up: standby
  - old-primary: begin isolation level repeatable read; select 1
  - old-standby: begin isolation level repeatable read; select 1
  - writer: update items set label = 'new' where id = 1
  - writer: create unique index on items (label, price desc)
  - writer: alter table items add column stock smallint not null default 7
  - writer: alter table items add primary key (id)
  - writer: insert into items values (3, 'new', 1.50)
    expect: {error: "23505", message: items_label_price_idx}
  - catch-up: standby
  - old-primary: select id, stock from items where label = 'old'
    expect: {rows: [[1, 7]]}
  - old-standby: select id, stock from items where label = 'old'
    expect: {rows: [[1, 7]]}
  - reader: select id, price, stock from items where label = 'new'
    expect: {rows: [[1, "1.50", 7]]}
