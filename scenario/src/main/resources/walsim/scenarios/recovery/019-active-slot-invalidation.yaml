description: With max_slot_wal_keep_size = 0 a checkpoint completes, and terminates the sender of a slot that lags.
min-postgres-version: 18
nodes:
  primary: {settings: {max_slot_wal_keep_size: 0}}
  subscriber: {}
sessions: {admin: primary, open: primary, replica: subscriber}
steps:
  - admin: create table t (id bigint primary key, value bigint); create publication pub
  - replica: create subscription sub connection 'primary' publication pub
  - admin: select active_pid is not null from pg_replication_slots
    until: {rows: [[t]]}
  # The open transaction holds the restart LSN of the active slot back.
  - open: begin; insert into t values (0, 0)
  - admin: insert into t values ($i, 0); select pg_switch_wal() is not null
    repeat: 2
  - admin: checkpoint
  - expect-log: {primary: to release replication slot "sub"}
  - expect-log: {primary: invalidating obsolete replication slot "sub"}
  - admin: select active, wal_status from pg_replication_slots
    until: {rows: [[f, lost]]}
