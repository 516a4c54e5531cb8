description: A shutdown ends a promotion that waits for a conflict, and the node remains a standby.
quiesce: true
settings: {max_standby_streaming_delay: -1}
sessions: {writer: primary, blocker: standby, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - blocker: begin; select count(*) from t
  - writer: begin; lock table t; commit
  - promote: standby
    expect: any
  - restart: standby
  - reader: select pg_is_in_recovery()
    expect: {rows: [[true]]}
