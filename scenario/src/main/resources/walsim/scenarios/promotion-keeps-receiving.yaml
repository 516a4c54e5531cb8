description: While a promotion waits for replay, the standby still receives WAL and confirms commits.
settings: {max_standby_streaming_delay: -1, synchronous_standby_names: "*", synchronous_commit: on}
sessions: {setup: primary, writer: primary, reader: standby}
quiesce: true
steps:
  - setup: set synchronous_commit = local; create table a (id int); create table b (id int)
  - catch-up: standby
  - reader: begin; select * from a
  - setup: drop table a
  - promote: standby
    expect: waits
  - writer: insert into b values (1)
  - reader: commit
  - await: standby
  - reader: select id, pg_is_in_recovery() from b
    expect: {rows: [[1, f]]}
