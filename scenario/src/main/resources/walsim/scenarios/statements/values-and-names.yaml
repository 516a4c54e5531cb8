description: Values, generated names and the order of the actions of ALTER TABLE.
nodes: {primary: {}}
sessions: {a: primary, b: primary}
steps:
  - a: select 9 ^ 217, least('[]'::jsonb, '1'), nullif('10.0.0.1'::cidr, '10.1.0.0/16'), 4::bigint::oid
    expect: {rows: [["1.1765883620056663e+207", "[]", 10.0.0.1, 4]]}
  - a: select substring('abc' for 2), substring('abc' for 1 from 2), numeric(4, 1) '1.25'
    expect: {rows: [[ab, b, "1.3"]]}
  - a: copy (select (select 1::text), (select 1), (values (null))) to stdout csv header
    expect: {rows: [["text,?column?,column1"], ["1,1,"]]}
  - a: set extra_float_digits = 1.6; set time zone 'Asia/Kolkata'; select timestamptz '2026-03-01 00:00+00'
    expect: {rows: [["2026-03-01 05:30:00+05:30"]]}
  - a: reset all; show timezone
    expect: {rows: [[UTC]]}
  # The primary key takes the name of the constraint that repeats it.
  - a: create table t (k int constraint named unique, primary key (k))
  # ALTER TABLE drops first, and adds columns before constraints.
  - a: alter table t add constraint named unique (v), add column v int, drop constraint named
  # A generated name avoids that of an uncommitted index.
  - a: begin; create index on t (k)
  - b: create index on t (k)
  - a: commit; select indexname from pg_indexes where tablename = 't' order by 1
    expect: {rows: [[named], [t_k_idx], [t_k_idx1]]}
