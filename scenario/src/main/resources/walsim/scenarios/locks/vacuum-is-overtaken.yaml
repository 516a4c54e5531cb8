description: VACUUM releases the lock under which it resolves a table's name, so a later waiter gets the table first.
nodes: {primary: {}}
sessions: {holder: primary, admin: primary, locker: primary}
quiesce: true
steps:
  - holder: create table t (id bigint primary key)
  - holder: begin; lock table t
  - admin: vacuum t
    expect: waits
  - locker: begin; lock table t
    expect: waits
  - holder: commit
  - await: locker
  - await: admin
    expect: waits
  - locker: commit
  - await: admin
