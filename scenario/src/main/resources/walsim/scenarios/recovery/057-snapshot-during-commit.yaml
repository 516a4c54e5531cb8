description: The snapshot of a new slot is not used until a transaction that it counts as committed has left the proc array.
nodes: {primary: {}, subscriber: {}}
sessions: {first: primary, second: primary, committer: primary, monitor: primary, admin: subscriber}
steps:
  - monitor: create table t (id bigint primary key, value bigint); insert into t values (1, 1), (2, 2); create publication pb for table t
  - monitor: create table filler (n int)
  - admin: create table t (id bigint primary key, value bigint); create subscription sub connection 'primary' publication pb with (enabled = false)
  # The slot of the initial copy waits for two generations of transactions.
  - first: begin; insert into filler values (1); select pg_current_xact_id()
    save: xid
  - admin: alter subscription sub enable
  - monitor: &awaited select count(*) from pg_locks where not granted and transactionid::text = :'xid'
    until: {rows: [[1]]}
  - second: begin; insert into filler values (2); select pg_current_xact_id()
    save: xid
  - first: rollback
  - monitor: *awaited
    until: {rows: [[1]]}
  - committer: begin; insert into t values (3, 3); update t set value = 2 where id = 1; delete from t where id = 2; select pg_current_xact_id()
    save: xid
  - hold: committer at commit-before-clog-update
  - committer: commit
    expect: waits
  # The slot now decodes the commit record, and becomes consistent.
  - second: rollback
  - monitor: *awaited
    until: {rows: [[1]]}
  - release: committer
  - await: committer
  - catch-up: subscriber
  - admin: select * from t
    expect: {rows: [[1, 2], [3, 3]]}
  - monitor: select * from t
    expect: {rows: [[1, 2], [3, 3]]}
  - first: begin; insert into filler values (3)
  - monitor: insert into filler values (4)
  - monitor: >
      select count(*) > 0, count(*) filter (where xid < pg_snapshot_xmin(pg_current_snapshot()) or xid >= pg_snapshot_xmax(pg_current_snapshot()))
      from pg_snapshot_xip(pg_current_snapshot()) xid
    expect: {rows: [[true, 0]]}
