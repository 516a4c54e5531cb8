description: A primary removes an aborted table's files and ends before it has flushed the abort.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, admin1: primary, writer1: primary}
expect: any
steps:
  - setup1: create table u (id bigint primary key, value bigint)
  - race:
      - - admin1: checkpoint
        - admin1: checkpoint
      - - writer1: begin; drop table u; create table u (id bigint primary key, value bigint); insert into u values (1, 0)
  - writer1: rollback
  - fill-disk: primary
  - log-snapshot: primary
  - converge: commit
