description: An operator logs a standby snapshot while the primary writes its shutdown checkpoint.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, writer1: primary, reader1: standby}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - writer1: begin; truncate t; prepare transaction 'p1'
  - race:
      - - stop: primary
      - - log-snapshot: primary
  - restart: standby
  - reader1: select * from t order by id desc
