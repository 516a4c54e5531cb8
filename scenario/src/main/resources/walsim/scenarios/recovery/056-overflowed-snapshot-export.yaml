description: A snapshot that a standby exports while subtransactions have overflowed still counts their transactions as running.
min-postgres-version: 19
sessions: {plain: primary, nested: primary, other: primary, exporter: standby, importer: standby}
steps:
  - other: create table keys (k int); create table filler (n int); insert into keys select g from generate_series(1, 10) g
  - plain: begin; delete from keys where k = 7; select pg_current_xact_id()
    save: xid
  # After the overflow, only pg_subtrans links the xid of this delete to its parent.
  - nested: begin; savepoint early; delete from keys where k = 8; release early
  - nested: savepoint s; insert into filler values ($i); release s
    repeat: 80
  # A later commit puts both transactions below the snapshot's xmax.
  - other: insert into filler values (0)
  - catch-up: standby
  - exporter: begin isolation level repeatable read; select pg_export_snapshot()
    save: snapshot
  # The file has one name:value field on each line.
  - importer: |
      select strpos(file, E'\nrec:1\n') > 0 as in_recovery,
             strpos(file, E'\nsof:1\n') > 0 as overflowed,
             split_part(split_part(file, E'\nxmin:', 2), E'\n', 1)::bigint <= :'xid'::bigint as from_xmin,
             split_part(split_part(file, E'\nxmax:', 2), E'\n', 1)::bigint > :'xid'::bigint as before_xmax,
             strpos(file, E'\nsxp:' || :'xid' || E'\n') > 0 as in_subxip
      from (select pg_read_file('pg_snapshots/' || :'snapshot') as file) exported
    expect: {rows: [[true, true, true, true, true]]}
  - plain: commit
  - nested: commit
  - catch-up: standby
  - importer: begin isolation level repeatable read; set transaction snapshot :'snapshot'; select count(*) from keys
    expect: {rows: [[10]]}
  - importer: commit; select count(*) from keys
    expect: {rows: [[8]]}
