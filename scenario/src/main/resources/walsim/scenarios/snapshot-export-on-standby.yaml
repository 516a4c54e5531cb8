description: Sessions on a standby share one snapshot, as a parallel dump does.
sessions: {writer: primary, leader: standby, worker: standby, late: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 10)
  - catch-up: standby
  - leader: begin isolation level repeatable read; select pg_export_snapshot()
    save: shared
  - writer: insert into orders values (2, 20)
  - catch-up: standby
  - worker: begin isolation level repeatable read; set transaction snapshot :'shared'
  - leader: commit
  # An imported snapshot stays valid after its exporter ends, but the import requires an open exporter.
  - worker: select id from orders order by id
    expect: {rows: [[1]]}
  - late: begin isolation level repeatable read; set transaction snapshot :'shared'
    expect: {message: snapshot}
