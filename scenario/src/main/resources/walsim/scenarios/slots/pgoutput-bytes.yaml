description: The relation and row messages of pgoutput have PostgreSQL's bytes, apart from the table's OID.
nodes: [{name: primary}]
sessions: {a: primary}
steps:
  - a: create table t (v varchar(5), k int2 primary key); create publication pb for table t
  - a: select pg_create_logical_replication_slot('test', 'pgoutput')
  - a: insert into t values ('é', -1); update t set k = 2, v = null
  - a: alter table t add column n numeric(4, 1) default 3; alter table t replica identity full; update t set v = ''; delete from t
  - a: |
      select substr(data::text, 3, 2) || ' ' || substr(data::text, 13)
      from pg_logical_slot_get_binary_changes('test', null, null, 'proto_version', '1', 'publication_names', 'pb')
      where substr(data::text, 3, 2) not in ('42', '43')
    expect:
      rows:
        - [52 7075626c69630074006400020076000000041300000009016b0000000015ffffffff]
        - [49 4e00027400000002c3a974000000022d31]
        - [55 4b00026e74000000022d314e00026e740000000132]
        - [52 7075626c69630074006600030176000000041300000009016b0000000015ffffffff016e00000006a400040005]
        - [55 4f00036e7400000001327400000003332e304e000374000000007400000001327400000003332e30]
        - [44 4f000374000000007400000001327400000003332e30]
