description: A reload of max_standby_streaming_delay ends a wait that had no limit.
walsim-only: PostgreSQL's startup process reloads its settings only between records
settings: {max_standby_streaming_delay: -1}
sessions: {writer: primary, reader: standby, admin: standby}
steps:
  - writer: create table t (id int primary key)
  - catch-up: standby
  - reader: begin; select * from t
  - writer: truncate t
  - sleep: 2min
  - admin: select confl_lock from pg_stat_database_conflicts
    expect: {rows: [[0]]}
  - admin: alter system set max_standby_streaming_delay = '1min'; select pg_reload_conf()
  - catch-up: standby
  - admin: select confl_lock from pg_stat_database_conflicts
    expect: {rows: [[1]]}
  - expect-log: {standby: terminating connection due to conflict with recovery}
