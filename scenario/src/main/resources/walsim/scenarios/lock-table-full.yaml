description: A lock that does not fit in the standby's lock table terminates the standby.
walsim-only: a real lock table grows into spare shared memory, by an amount that depends on the build
# The lock table holds 10 * (8 + 22) = 300 objects.
settings: {max_locks_per_transaction: 10, max_connections: 8, max_prepared_transactions: 0}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table a$i (id bigint primary key, value bigint); create table b$i (id bigint primary key, value bigint)
    repeat: 160
  - catch-up: standby
  # Queries and replay share the lock table.
  - reader: begin
  - reader: lock table a$i in access share mode
    repeat: 160
  - pause: standby
  - writer: begin
  - writer: lock table b$i
    repeat: 160
  - writer: commit
  - resume: standby
  - catch-up: standby
    expect: {message: out of shared memory}
