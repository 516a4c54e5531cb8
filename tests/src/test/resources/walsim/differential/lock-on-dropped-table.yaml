description: A statement that waited for a table that was then replaced releases its lock on the old one.
quiesce: true
nodes: {primary: {}}
sessions: {owner: primary, reader: primary, observer: primary}
steps:
  - owner: create table t (id bigint primary key, value bigint)
  - owner: begin; drop table t; create table t (id bigint primary key, value bigint)
  - reader: begin; lock table t in share mode
    expect: waits
  - owner: commit
  - await: reader
  - observer: select count(*) from pg_locks where locktype = 'relation' and mode = 'ShareLock'
    expect: {rows: [[1]]}
