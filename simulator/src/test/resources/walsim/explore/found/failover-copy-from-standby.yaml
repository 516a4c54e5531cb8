description: A failover subscription has a table to copy from a publisher that has become a standby, and so refuses the sync slot.
nodes:
  primary: {}
  subscriber: {}
  standby: {upstream: primary}
sessions: {setup: primary, admin: subscriber, blocker: subscriber}
expect: any
steps:
  - setup: create table t (id int primary key); insert into t values (1); create publication pb for table t
  - admin: create table t (id int primary key)
  - blocker: begin; insert into t values (1)
  - admin: create subscription sub connection 'primary' publication pb with (failover)
  - catch-up: standby
  - crash: primary
  - promote: standby
  - follow: {primary: standby}
  - converge: commit
  - admin: select subenabled from pg_subscription
    expect: {rows: [[false]]}
