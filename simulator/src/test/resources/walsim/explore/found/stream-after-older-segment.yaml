description: A standby restores a segment of the old timeline, and then streams WAL that was sent earlier.
settings:
  archive_mode: always
  walsim.archive_to: wal
  walsim.restore_from: wal
nodes:
  primary: {}
  standby: {upstream: primary}
  second: {upstream: primary}
sessions: {setup1: primary, reader1: second, writer4: standby}
expect: any
steps:
  - setup1: create table u (id bigint primary key, value bigint); insert into u select g, 0 from generate_series(1, 9) g
  - promote: standby
  - writer4: update u set value = value + 1 where id between 9 and 14
  - stop: second
  - rewind: {primary: standby}
  - start: second
  - reader1: select * from u order by id desc
