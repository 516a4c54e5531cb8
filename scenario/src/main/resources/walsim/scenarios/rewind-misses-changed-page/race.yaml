description: A rewind copies a page that the old primary changed after the fork, even if a checkpoint followed the change.
variants: [rewind-misses-changed-page]
nodes: {old: {}, new: {upstream: old}}
sessions: {writer: old, admin: old, reader: old}
steps:
  - writer: create table t (id bigint primary key, value bigint); insert into t values (1, 10); checkpoint
  - catch-up: new
  - promote: new
  - race:
      - - admin: checkpoint
      - - writer: update t set value = 11
  - crash: old
  - rewind: {old: new}
  - catch-up: old
  - reader: select * from t
    expect: {rows: [[1, 10]]}
