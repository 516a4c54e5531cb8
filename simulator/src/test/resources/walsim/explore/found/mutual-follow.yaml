description: Two standbys are told to follow each other at the same time, and one is refused.
nodes:
  primary: {}
  standby: {upstream: primary}
  second: {upstream: primary}
sessions: {}
expect: any
steps:
  - race:
      - - follow: {standby: second}
      - - follow: {second: standby}
  - converge: commit
