description: An UPDATE without WHERE locks rows in heap order, so it can deadlock with a session that follows the key.
sessions: {single: primary, bulk: primary}
steps:
  - single: create table t (id bigint primary key, value bigint); insert into t values (2, 0), (1, 0)
  - single: begin; update t set value = 1 where id = 1
  - bulk: update t set value = 2
    expect: waits
  # The bulk update holds row 2, and its one deadlock check passes before the cycle forms.
  - sleep: 2s
  - single: update t set value = 1 where id = 2
    expect: {error: 40P01}
  - await: bulk
  - bulk: select * from t
    expect: {rows: [[1, 2], [2, 2]]}
