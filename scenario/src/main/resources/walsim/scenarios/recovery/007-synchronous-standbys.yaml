description: Each form of synchronous_standby_names gives the standbys their priorities and states.
nodes: {primary: {}, a: {upstream: primary}, b: {upstream: primary}, c: {upstream: primary}, d: {upstream: primary}}
sessions: {admin: primary}
steps:
  - backup: a
  - admin: select count(*) from pg_stat_replication
    until: {rows: [[0]]}
  - start: a
  - admin: select count(*) from pg_stat_replication
    until: {rows: [[1]]}
  - start: b
  - admin: select count(*) from pg_stat_replication
    until: {rows: [[2]]}
  - start: c
  - admin: select count(*) from pg_stat_replication
    until: {rows: [[3]]}
  - admin: alter system set synchronous_standby_names = 'a,b'; select pg_reload_conf()
  - admin: select application_name, sync_priority, sync_state from pg_stat_replication order by 1
    until: {rows: [[a, 1, sync], [b, 2, potential], [c, 0, async]]}
  # Among equal priorities, the order of connection decides.
  - admin: alter system set synchronous_standby_names = '*'; select pg_reload_conf()
  - admin: select application_name, sync_priority, sync_state from pg_stat_replication order by 1
    until: {rows: [[a, 1, sync], [b, 1, potential], [c, 1, potential]]}
  - stop: a
  - stop: b
  - stop: c
  - admin: select count(*) from pg_stat_replication
    until: {rows: [[0]]}
  - start: b
  - admin: select count(*) from pg_stat_replication
    until: {rows: [[1]]}
  - start: c
  - admin: select count(*) from pg_stat_replication
    until: {rows: [[2]]}
  - admin: alter system set synchronous_standby_names = '2(a,b,c)'; select pg_reload_conf()
  - admin: select application_name, sync_priority, sync_state from pg_stat_replication order by 1
    until: {rows: [[b, 2, sync], [c, 3, sync]]}
  - start: a
  - admin: select count(*) from pg_stat_replication
    until: {rows: [[3]]}
  - start: d
  - admin: select count(*) from pg_stat_replication
    until: {rows: [[4]]}
  - admin: select application_name, sync_priority, sync_state from pg_stat_replication order by 1
    until: {rows: [[a, 1, sync], [b, 2, sync], [c, 3, potential], [d, 0, async]]}
  - admin: alter system set synchronous_standby_names = '6(d,absent,c,b)'; select pg_reload_conf()
  - admin: select application_name, sync_priority, sync_state from pg_stat_replication order by 1
    until: {rows: [[a, 0, async], [b, 4, sync], [c, 3, sync], [d, 1, sync]]}
  - admin: alter system set synchronous_standby_names = '2(a,*,b)'; select pg_reload_conf()
  - admin: select application_name, sync_priority, sync_state from pg_stat_replication order by 1
    until: {rows: [[a, 1, sync], [b, 2, sync], [c, 2, potential], [d, 2, potential]]}
  - admin: alter system set synchronous_standby_names = '2(*)'; select pg_reload_conf()
  - admin: select application_name, sync_priority, sync_state from pg_stat_replication order by 1
    until: {rows: [[a, 1, potential], [b, 1, sync], [c, 1, sync], [d, 1, potential]]}
  - stop: c
  - admin: select application_name, sync_priority, sync_state from pg_stat_replication order by 1
    until: {rows: [[a, 1, sync], [b, 1, sync], [d, 1, potential]]}
  - admin: alter system set synchronous_standby_names = 'FIRST 2(a, b)'; select pg_reload_conf()
  - admin: select application_name, sync_priority, sync_state from pg_stat_replication order by 1
    until: {rows: [[a, 1, sync], [b, 2, sync], [d, 0, async]]}
  - admin: alter system set synchronous_standby_names = 'ANY 2(a, b)'; select pg_reload_conf()
  - admin: select application_name, sync_priority, sync_state from pg_stat_replication order by 1
    until: {rows: [[a, 1, quorum], [b, 1, quorum], [d, 0, async]]}
  - start: c
  - admin: alter system set synchronous_standby_names = 'ANY 2(*)'; select pg_reload_conf()
  - admin: select application_name, sync_priority, sync_state from pg_stat_replication order by 1
    until: {rows: [[a, 1, quorum], [b, 1, quorum], [c, 1, quorum], [d, 1, quorum]]}
