description: A primary crashes as an operator asks it for a standby snapshot, which the next life must not see written.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, writer2: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - log-snapshot: primary
  - race:
      - - writer2: update t set value = value + 1 where id = 4
      - - log-snapshot: primary
      - - crash: primary
        - start: primary
  - converge: commit
