description: A lock request waits behind an earlier waiter, even if it conflicts with no holder.
nodes: {primary: {}}
sessions: {holder: primary, locker: primary, newcomer: primary}
steps:
  - holder: create table orders (id bigint primary key, value bigint)
  - holder: begin; select count(*) from orders
  - locker: begin; lock table orders
    expect: waits
  - newcomer: select count(*) from orders
    expect: waits
  # A holder is queued ahead of the sessions that wait for it; otherwise it would deadlock with them.
  - holder: insert into orders values (1, 10); commit
  - await: locker
  - await: newcomer
    expect: waits
  - locker: insert into orders values (2, 20); commit
  - await: newcomer
    expect: {rows: [[2]]}
