description: With REPLICA IDENTITY FULL, a subscriber changes one of several equal rows per message. Without a key of its own, it needs that identity.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table log (note text, n int); alter table log replica identity full; create table k (id int primary key, n int)
  - writer: insert into log values ('a', null), ('a', null), ('b', 1); create publication pb for table log, k
  - admin: create table log (note text, n int); create table k (id int, n int)
  - admin: create subscription sub connection 'primary' publication pb
  - catch-up: subscriber
  - writer: insert into log values ('a', null); update log set n = 5 where note = 'a'; insert into log values ('b', 1), ('c', 2); delete from log where note = 'b'
  - catch-up: subscriber
  - admin: select note, n, count(*) from log group by note, n order by n
    expect: {rows: [[c, 2, 1], [a, 5, 3]]}
  - writer: insert into k values (1, 1); update k set n = 2
  - catch-up: subscriber
    expect: {error: "55000", message: has neither REPLICA IDENTITY index nor PRIMARY KEY}
  - admin: alter subscription sub disable; alter table k add primary key (id); alter subscription sub enable
  - admin: select * from k
    until: {rows: [[1, 2]]}
