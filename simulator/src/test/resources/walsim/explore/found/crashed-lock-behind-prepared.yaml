description: A crashed transaction's lock outlasts a restart behind an older prepared one, until a standby snapshot.
settings:
  walsim.log_standby_snapshots: off
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, writer2: primary, reader1: standby}
expect: any
steps:
  - setup1: create table u (id bigint primary key, value bigint)
  - writer2: begin; prepare transaction 'p2'
  - writer2: begin; lock table u
  - log-snapshot: primary
  - crash: primary
  - reader1: select * from u where id between 1 and 16 order by id desc
  - converge: commit
