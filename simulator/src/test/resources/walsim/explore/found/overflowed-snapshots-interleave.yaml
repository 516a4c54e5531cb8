description: Two standby snapshots whose locks overflow are logged at once, and each keeps its own mark.
settings:
  walsim.max_logged_locks: 1
nodes:
  primary: {}
  second: {upstream: primary}
sessions: {setup1: primary, writer2: primary, reader1: second}
expect: any
steps:
  - setup1: create table v (id bigint primary key, value bigint)
  - writer2: begin; drop table v; create table v (id bigint primary key, value bigint); prepare transaction 'p2'
  - race:
      - - log-snapshot: primary
      - - start: second
  - reader1: select * from v order by id desc
