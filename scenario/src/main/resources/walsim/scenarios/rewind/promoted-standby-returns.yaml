description: A standby that was promoted by mistake is rewound to the earlier timeline, on which its primary has continued.
sessions: {writer: primary, stray: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint); insert into t values (1, 10)
  - catch-up: standby
  - promote: standby
  - stray: update t set value = 99; insert into t values (2, 99)
  - writer: insert into t values (2, 20)
  - rewind: {standby: primary}
  - writer: insert into t values (3, 30)
  - catch-up: standby
  - stray: select * from t
    expect: {rows: [[1, 10], [2, 20], [3, 30]]}
