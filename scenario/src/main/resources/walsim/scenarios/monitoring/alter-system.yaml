description: A value of ALTER SYSTEM overrides the configured one at a reload, survives a crash, and is copied by a base backup.
settings: {lock_timeout: 1min, max_connections: 20}
sessions: {admin: primary, user: primary, reader: standby}
steps:
  - user: set statement_timeout = '2min'
  - admin: |
      alter system set lock_timeout = '5min';
      alter system set statement_timeout = '3min';
      alter system set max_connections = 30;
      show lock_timeout;
    expect: {rows: [[1min]]}
  - admin: select pg_reload_conf()
  - expect-log: {primary: parameter "lock_timeout" changed to "5min"}
  - user: select current_setting('lock_timeout'), current_setting('statement_timeout')
    until: {rows: [[5min, 2min]]}
  - user: reset statement_timeout; show statement_timeout
    expect: {rows: [[3min]]}
  - user: select name, setting from pg_settings where pending_restart
    expect: {rows: [[max_connections, 20]]}
  - crash: primary
  - start: primary
  - admin: select current_setting('lock_timeout'), current_setting('max_connections')
    expect: {rows: [[5min, 30]]}
  - start: standby
  - catch-up: standby
  - reader: show lock_timeout
    expect: {rows: [[5min]]}
  - reader: alter system reset lock_timeout; select pg_reload_conf()
  - reader: show lock_timeout
    until: {rows: [[1min]]}
