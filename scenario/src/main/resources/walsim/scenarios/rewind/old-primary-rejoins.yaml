description: A rewind discards what the old primary did after the fork, including a dropped and a new table, and it then follows its successor.
nodes: {old: {}, new: {upstream: old}}
sessions: {before: old, after: new}
steps:
  - before: |
      create table t (id bigint primary key, value bigint); insert into t values (1, 10), (2, 20);
      create table dropped (id bigint primary key, value bigint); insert into dropped values (7, 70);
      checkpoint
  - catch-up: new
  - promote: new
  # Both nodes now accept writes, and use the same xids and file numbers.
  - before: |
      update t set value = 11 where id = 1; delete from t where id = 2; drop table dropped;
      create table lost (id bigint primary key, value bigint); insert into lost values (8, 80);
      checkpoint
  - after: insert into t values (3, 30); create table kept (id bigint primary key, value bigint); insert into kept values (9, 90)
  - crash: old
  - follow: {old: new}
    expect: {message: forked off current database system timeline}
  - rewind: {old: new}
  - after: insert into t values (4, 40)
  - catch-up: old
  - before: select * from t
    expect: {rows: [[1, 10], [2, 20], [3, 30], [4, 40]]}
  - before: select * from dropped
    expect: {rows: [[7, 70]]}
  - before: select * from kept
    expect: {rows: [[9, 90]]}
  - before: select * from lost
    expect: {error: 42P01}
  # The rewound node can take over again.
  - stop: new
  - promote: old
  - before: insert into t values (5, 50); select count(*) from t
    expect: {rows: [[5]]}
