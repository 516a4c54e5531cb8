description: A synchronous TRUNCATE commits while the table's sync worker holds its lock, and waits for that transaction to create its slot.
variants: [truncate-during-copy-deadlock]
walsim-only: PostgreSQL's apply worker waits for the sync worker's lock, so the commit never returns.
nodes: {primary: {settings: {synchronous_standby_names: "*"}}, subscriber: {}}
sessions: {setup: primary, writer: primary, admin: subscriber}
steps:
  - setup: set synchronous_commit = local; create table t (id int primary key); create publication pb for table t
  - admin: create table t (id int primary key); create subscription sub connection 'primary' publication pb with (enabled = false)
  - writer: begin; truncate t
  - admin: alter subscription sub enable
  - setup: select count(*) from pg_locks where not granted
    until: {rows: [[1]]}
  - writer: commit
  - catch-up: subscriber
