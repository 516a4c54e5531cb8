description: A WAL sender that waits to create its slot is listed, and can be terminated.
quiesce: true
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, operator: primary, admin: subscriber}
steps:
  - writer: create table t (id bigint primary key, value bigint); create publication pb for table t
  - writer: begin; insert into t values (1, 0)
  - admin: create table t (id bigint primary key, value bigint); create subscription sub connection 'primary' publication pb
    expect: any
  - operator: select state, pg_terminate_backend(pid) from pg_stat_replication
    expect: {rows: [[startup, true]]}
