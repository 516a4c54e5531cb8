description: A pause during a conflict stops replay after that record, so its lock stays held.
quiesce: true
settings: {max_standby_streaming_delay: -1}
sessions: {writer: primary, blocker: standby, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - blocker: begin; select count(*) from t
  - pause: standby
  - writer: begin; lock table t; commit
  - resume: standby
  - pause: standby
  - blocker: commit
  - reader: select count(*) from t
    expect: waits
  - resume: standby
  - await: reader
