description: A node is promoted twice at the same LSN, and its standby has WAL of the first promotion.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {}
expect: any
steps:
  - stop: primary
  - backup: {backup2: standby}
  - promote: standby
  - follow: {primary: standby}
  - restore: {standby: backup2}
  - restart: standby
  - converge: rollback
