description: A streaming standby shuts down before a transaction's commit, pauses after it at the next start, and is promoted when it is resumed.
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (n int)
  - stop: standby
  - writer: insert into t values (1); insert into t values (2) returning pg_current_xact_id()
    save: xid
  - writer: insert into t values (3)
  - configure: {standby: {recovery_target_xid: ":'xid'", recovery_target_inclusive: off, recovery_target_action: shutdown}}
  - start: standby
    expect: {message: standby is not running}
  - expect-log: {standby: recovery stopping before commit of transaction}
  - expect-log: {standby: shutdown at recovery target}
  - configure: {standby: {recovery_target_inclusive: on, recovery_target_action: pause}}
  - start: standby
  - expect-log: {standby: pausing at the end of recovery}
  - resume: standby
  - reader: select pg_is_in_recovery()
    until: {rows: [[f]]}
  # The WAL after the target, which the standby had received, stays discarded.
  - crash: standby
  - start: standby
  - reader: select * from t order by n
    expect: {rows: [[1], [2]]}
