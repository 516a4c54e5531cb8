description: A pause after a promotion request has no effect, and fails if that request has ended an earlier pause.
nodes: {primary: {}, busy: {upstream: primary}, paused: {upstream: primary}}
settings: {max_standby_streaming_delay: -1}
quiesce: true
sessions: {writer: primary, first: busy, second: paused}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - first: begin; select count(*) from t
  - second: begin; select count(*) from t
  - pause: paused
  - writer: truncate t; insert into t values (1, 10)
  - promote: busy
    expect: waits
  - pause: busy
  - first: commit
  - await: busy
  - first: select count(*) from t
    expect: {rows: [[1]]}
  - promote: paused
    expect: waits
  - pause: paused
    expect: {message: standby promotion is ongoing}
  - resume: paused
    expect: {message: standby promotion is ongoing}
  - second: commit
  - await: paused
  - second: select count(*) from t
    expect: {rows: [[1]]}
