description: Twenty-four overlapping transactions change the catalog, and each distributes only its own invalidations.
variants: [invalidations-redistributed]
nodes: [{name: primary}]
sessions: {s1: primary, s2: primary, s3: primary, s4: primary, s5: primary, s6: primary, s7: primary, s8: primary,
           s9: primary, s10: primary, s11: primary, s12: primary, s13: primary, s14: primary, s15: primary, s16: primary,
           s17: primary, s18: primary, s19: primary, s20: primary, s21: primary, s22: primary, s23: primary, s24: primary}
steps:
  - s1: create publication pb for all tables
  - s1: select pg_create_logical_replication_slot('test', 'pgoutput')
  - s1: begin
  - s1: create table first$i (id bigint primary key, value bigint)
    repeat: 20
  - s2: begin; create table t2 (id bigint primary key, value bigint)
  - s3: begin; create table t3 (id bigint primary key, value bigint)
  - s4: begin; create table t4 (id bigint primary key, value bigint)
  - s5: begin; create table t5 (id bigint primary key, value bigint)
  - s6: begin; create table t6 (id bigint primary key, value bigint)
  - s7: begin; create table t7 (id bigint primary key, value bigint)
  - s8: begin; create table t8 (id bigint primary key, value bigint)
  - s9: begin; create table t9 (id bigint primary key, value bigint)
  - s10: begin; create table t10 (id bigint primary key, value bigint)
  - s11: begin; create table t11 (id bigint primary key, value bigint)
  - s12: begin; create table t12 (id bigint primary key, value bigint)
  - s13: begin; create table t13 (id bigint primary key, value bigint)
  - s14: begin; create table t14 (id bigint primary key, value bigint)
  - s15: begin; create table t15 (id bigint primary key, value bigint)
  - s16: begin; create table t16 (id bigint primary key, value bigint)
  - s17: begin; create table t17 (id bigint primary key, value bigint)
  - s18: begin; create table t18 (id bigint primary key, value bigint)
  - s19: begin; create table t19 (id bigint primary key, value bigint)
  - s20: begin; create table t20 (id bigint primary key, value bigint)
  - s21: begin; create table t21 (id bigint primary key, value bigint)
  - s22: begin; create table t22 (id bigint primary key, value bigint)
  - s23: begin; create table t23 (id bigint primary key, value bigint)
  - s24: begin; create table t24 (id bigint primary key, value bigint)
  # If each also distributed those that it had received, every commit would double their number.
  - s1: commit
  - s2: commit
  - s3: commit
  - s4: commit
  - s5: commit
  - s6: commit
  - s7: commit
  - s8: commit
  - s9: commit
  - s10: commit
  - s11: commit
  - s12: commit
  - s13: commit
  - s14: commit
  - s15: commit
  - s16: commit
  - s17: commit
  - s18: commit
  - s19: commit
  - s20: commit
  - s21: commit
  - s22: commit
  - s23: commit
  - s24: insert into t24 values (1, 10); commit
  - changes: test
    expect: {rows: [[insert, t24, 1, 10]]}
