description: An expression fails if an intermediate result overflows, even if its final result would fit.
sessions: {writer: primary}
steps:
  - writer: create table t (id bigint primary key, value bigint); insert into t values (1, 9223372036854775807)
  - writer: update t set value = value + 1 - 1
    expect: {error: 22003}
  - writer: update t set value = value - 1 + 1 returning value
    expect: {rows: [[9223372036854775807]]}
