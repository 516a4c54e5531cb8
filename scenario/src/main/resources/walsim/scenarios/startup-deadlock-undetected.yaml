description: Replay and a query lock two tables in opposite orders, and either may be the second to wait.
variants: [startup-deadlock-undetected]
walsim-only: deadlock-with-startup runs the failing order on real servers
settings: {max_standby_streaming_delay: -1}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table a (id bigint primary key, value bigint); create table b (id bigint primary key, value bigint)
  - writer: begin; lock table a
  - catch-up: standby
  - reader: begin; lock table b in access share mode
  - pause: standby
  - writer: lock table b
  - log-snapshot: primary
  - disconnect: standby
  # If the reader's deadlock_timeout expires before replay requests table b, its only check finds no cycle.
  - race:
      - - reader: lock table a in access share mode
          expect: {error: "40P01"}
      - - resume: standby
