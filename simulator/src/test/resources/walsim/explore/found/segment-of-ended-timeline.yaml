description: A rewound primary finds its own segment of the old timeline in the archive.
settings:
  archive_mode: on
  walsim.archive_to: wal
  walsim.restore_from: wal
nodes:
  primary: {}
  second: {upstream: primary}
sessions: {setup1: primary, writer2: primary, reader1: second, reader2: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint)
  - writer2: begin; drop table t
  - race:
      - - promote: second
        - rewind: {primary: second}
      - - reader1: select * from t order by id desc
  - reader2: select * from t where id between 1 and 13 order by id desc
