description: A standby logs and counts the sessions that replay ends for a buffer pin, a snapshot, a lock and a deadlock.
settings: {max_standby_streaming_delay: 50ms, deadlock_timeout: 10ms}
sessions: {writer: primary, reader: standby, monitor: standby}
steps:
  - writer: create table items (n int); create table other (n int); insert into items select g from generate_series(1, 20) g

  # The aborted row is dead to every snapshot, so only the cursor's pin blocks its removal.
  - writer: begin; insert into items values (0); rollback
  - catch-up: standby
  - reader: &open begin; declare c cursor for select n from items; fetch 1 from c
    expect: {rows: [[1]]}
  - writer: vacuum items
  - expect-log: {standby: User was holding shared buffer pin for too long}
  - reader: rollback
    expect: {error: "40001"}
  - monitor: select confl_bufferpin > 0 from pg_stat_database_conflicts where datname = 'postgres'
    until: {rows: [[true]]}

  - catch-up: standby
  - reader: *open
    expect: {rows: [[1]]}
  - writer: delete from items where n between 3 and 9; vacuum items
  - expect-log: {standby: User query might have needed to see row versions that must be removed}
  - reader: rollback
    expect: {error: "40001"}
  - monitor: select confl_snapshot > 0 from pg_stat_database_conflicts where datname = 'postgres'
    until: {rows: [[true]]}

  - reader: begin; lock table items in access share mode
  - writer: drop table items
  - expect-log: {standby: User was holding a relation lock for too long}
  - reader: rollback
    expect: {error: "40001"}
  - monitor: select confl_lock > 0 from pg_stat_database_conflicts where datname = 'postgres'
    until: {rows: [[true]]}

  # With no limit on the delay, only the deadlock check can end the next conflict.
  - configure: {standby: {max_standby_streaming_delay: -1}}
  - restart: standby
  - writer: create table items (n int); insert into items values (1); begin; insert into items values (0); rollback
  - writer: begin; lock table other; prepare transaction 'locks-other'
  - catch-up: standby
  - reader: *open
  - reader: select * from other
    expect: waits
  - monitor: select count(*) from pg_locks where locktype = 'relation' and not granted
    expect: {rows: [[1]]}
  - writer: vacuum items
  - catch-up: standby
  - await: reader
    expect: {message: buffer deadlock with recovery}
  - expect-log: {standby: User transaction caused buffer deadlock with recovery}
  # A backend reports its statistics at the latest when it exits.
  - terminate: reader
  - monitor: select confl_deadlock > 0 from pg_stat_database_conflicts where datname = 'postgres'
    until: {rows: [[true]]}
