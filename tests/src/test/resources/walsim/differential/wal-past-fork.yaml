description: A standby follows a new timeline if it has received WAL past the fork, but not if it has replayed some.
quiesce: true
nodes: {primary: {}, new: {upstream: primary}, paused: {upstream: primary}, cascaded: {upstream: primary}}
sessions: {old: primary, writer: new, reader: paused}
steps:
  - old: create table t (id bigint primary key, value bigint)
  - pause: paused
  - promote: new
  - old: insert into t values (1, 0)
  - writer: insert into t values (2, 0)
  - follow: {paused: new}
  - reader: select id from t
    expect: {rows: [[2]]}
  - rewind: {primary: new}
  - restart: cascaded
    expect: {message: forked off}
