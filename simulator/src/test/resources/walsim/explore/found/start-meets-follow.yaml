description: A start must not find files that a follow step has only half made a standby's.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, admin1: primary, writer1: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); create table u (id bigint primary key, value bigint)
  - pause: standby
  - writer1: begin
  - writer1: prepare transaction 'p1'
  - writer1: begin; lock table u in share mode; prepare transaction 'p2'
  - writer1: delete from u where id = 3
  - race:
      - - admin1: vacuum t
      - - promote: standby
        - follow: {primary: standby}
        - crash: primary
        - start: primary
  - converge: commit
