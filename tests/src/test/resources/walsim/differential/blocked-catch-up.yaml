description: A catch-up needs no feedback from a paused standby, fails at its restart, and ends at its promotion.
quiesce: true
settings: {hot_standby_feedback: on}
sessions: {writer: primary}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - pause: standby
  - writer: select pg_terminate_backend(pid) from pg_stat_replication
  - catch-up: standby
  - writer: insert into t values (1, 0)
  - catch-up: standby
    expect: any
  - restart: standby
  - disconnect: standby
  - writer: insert into t values (2, 0)
  - catch-up: standby
    expect: any
  - promote: standby
