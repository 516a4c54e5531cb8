description: Of the errors that apply to a statement, the one of the earliest phase is reported.
nodes: {primary: {}}
sessions: {a: primary}
steps:
  - a: create table t (k int, v text)
  - a: declare c cursor for select missing
    expect: {error: 42703}
  - a: alter table t add column k int default 'x'
    expect: {error: 42701}
  - a: begin; declare c cursor for select k from t; drop table t, missing
    expect: {error: 42P01}
  # A failed transaction reports a syntax error, and ignores the errors of later phases.
  - a: select 1 +
    expect: {error: 42601}
  - a: values (1), (2, 3)
    expect: {error: 25P02}
  - a: update t set (k, v) = (1, 2, 3)
    expect: {error: 25P02}
  - a: create table u (k int null not null) with (fillfactor = 5)
    expect: {error: 25P02}
  - a: copy t to stdout (format x, missing)
    expect: {error: 25P02}
  - a: rollback; values (1), (2, 3)
    expect: {error: 42601}
  - {a: "copy t (k, k) to stdout", expect: {error: 42701}}
  - {a: create table u (k serial null), expect: {error: 42601}}
  - {a: create table u (k text(3)), expect: {error: 42601}}
  - {a: select abs(v) from t, expect: {error: 42883}}
  - {a: select k || k from t, expect: {error: 42883}}
  - {a: select k like 'a' from t, expect: {error: 42883}}
  - {a: select abs(distinct k) from t, expect: {error: 42809}}
  - {a: select count() from t, expect: {error: 42809}}
  - {a: select k = any (k) from t, expect: {error: 42809}}
  - {a: "select greatest(k, current_date) from t", expect: {error: 42804}}
  - {a: select pg_typeof(2147483647 + 1), expect: {error: 22003}}
  - {a: "select '99999999999x'::int", expect: {error: 22003}}
  - {a: "select (-1)::bigint::oid", expect: {error: 22003}}
  - {a: "select '0/1'::pg_lsn + 'NaN'::numeric", expect: {message: cannot add NaN}}
