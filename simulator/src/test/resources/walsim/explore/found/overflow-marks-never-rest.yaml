description: A primary that has nothing to log but its overflow marks comes to rest, so that a long race stays short in steps.
settings:
  walsim.max_logged_locks: 0
  checkpoint_timeout: 120ms
sessions: {writer: primary}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - writer: begin; lock table t; prepare transaction 'p1'
  - sleep: 1s
  - sleep: 2s
    expect: {at-most: {checkpoint-begins: 0}}
