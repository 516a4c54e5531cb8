description: Under remote_apply, only a commit waits for replay.
quiesce: true
nodes:
  primary: {settings: {synchronous_standby_names: standby, synchronous_commit: remote_apply}}
  standby: {upstream: primary}
sessions: {writer: primary}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - pause: standby
  - writer: begin; insert into t values (1, 0); prepare transaction 'a'; rollback prepared 'a'
  - writer: begin; insert into t values (2, 0); prepare transaction 'b'
  - writer: commit prepared 'b'
    expect: waits
