description: Dropping a table and creating it again cancels no standby transaction that has not used the table.
settings: {max_standby_streaming_delay: 0}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - catch-up: standby
  - reader: begin isolation level repeatable read; select 1
  - writer: drop table t
  - writer: create table t (id bigint primary key, value bigint)
  - catch-up: standby
  - reader: commit
    expect: {tag: COMMIT}
