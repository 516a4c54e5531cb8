description: An index with the name of an existing relation fails before it takes an xid.
quiesce: true
nodes: {primary: {}}
sessions: {writer: primary}
steps:
  - writer: create table t (id bigint primary key, value bigint); select pg_current_xact_id()
    save: xid
  - writer: create index t_pkey on t (value)
    expect: {error: 42P07}
  - writer: select pg_current_xact_id()::text::bigint - :'xid'
    expect: {rows: [[1]]}
