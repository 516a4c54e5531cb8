description: The file of a primary's exported snapshot separates top-level xids from subxids, and omits the subxids after an overflow.
nodes: {primary: {}}
sessions: {nested: primary, exporter: primary, importer: primary}
steps:
  - nested: create table t (n int); begin; savepoint s; insert into t values (0); select pg_current_xact_id()
    save: xid
  - importer: insert into t values (100)
  - exporter: begin; select pg_export_snapshot()
    save: snapshot
  - importer: &fields |
      select split_part(split_part(file, E'\niso:', 2), E'\nxmin:', 1) = E'1\nro:0' as modes,
             strpos(file, E'\nxcnt:1\nxip:' || :'xid' || E'\n') > 0 as in_xip,
             replace(replace(split_part(file, E'\nsof:', 2), 'sxp:' || :'xid'::bigint + 1, 'child'), E'\n', ';') as rest
      from (select pg_read_file('pg_snapshots/' || :'snapshot') as file) exported
    expect: {rows: [[true, true, "0;sxcnt:1;child;rec:0;"]]}
  - nested: savepoint s; insert into t values ($i)
    repeat: 64
  - importer: insert into t values (101)
  - exporter: select pg_export_snapshot()
    save: snapshot
  - importer: *fields
    expect: {rows: [[true, true, "1;sxcnt:0;rec:0;"]]}
  - nested: commit
  - importer: begin isolation level repeatable read; set transaction snapshot :'snapshot'; select count(*) from t
    expect: {rows: [[2]]}
  - exporter: commit
  - exporter: select pg_read_file('pg_snapshots/' || :'snapshot')
    expect: {error: 58P01}
