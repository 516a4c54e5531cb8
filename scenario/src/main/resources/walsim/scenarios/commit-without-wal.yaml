description: A transaction that has an xid but wrote no WAL commits without waiting for a synchronous standby.
nodes: {primary: {settings: {synchronous_standby_names: absent}}}
sessions: {writer: primary}
steps:
  - writer: select pg_current_xact_id() is null
    expect: {rows: [[false]]}
  - writer: create table t (id bigint primary key)
    expect: waits
