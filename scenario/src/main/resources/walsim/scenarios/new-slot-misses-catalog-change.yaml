description: A table that is added to a publication during a slot's creation has its later rows decoded.
variants: [new-slot-misses-catalog-change]
walsim-only: PostgreSQL 14 to 19 lose the row
nodes: {primary: {}}
sessions: {old: primary, consumer: primary, owner: primary, writer: primary}
steps:
  - writer: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - owner: create publication pb for table u
  - old: begin; insert into u values (1, 0)
  - consumer: select slot_name from pg_create_logical_replication_slot('test', 'pgoutput')
    expect: waits
  - owner: begin; alter publication pb add table t; select pg_current_xact_id()
    save: owner_xid
  # The slot logs its restart point, and then waits for owner.
  - old: commit
  - writer: select count(*) from pg_locks where not granted and transactionid::text = :'owner_xid'
    until: {rows: [[1]]}
  # This change gets a historic snapshot in which owner is running.
  - writer: insert into u values (2, 0)
  - owner: commit
  - await: consumer
  - writer: insert into t values (1, 10)
  - changes: test
    expect: {rows: [[insert, t, 1, 10]]}
