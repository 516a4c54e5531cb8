description: A start finds no control file during a rewind, and is refused instead of repeating a base backup.
nodes:
  primary: {}
  standby: {upstream: primary}
  second: {upstream: primary}
sessions: {writer: primary}
expect: any
steps:
  - promote: second
  - writer: create table t (id bigint primary key); checkpoint
  - catch-up: standby
  - stop: standby
  - race:
      - - rewind: {standby: second}
      - - start: standby
  - converge: commit
