description: A read of a slot decodes a commit that is flushed and not yet acknowledged, and its cache filters the row.
nodes:
  primary: {}
sessions: {owner1: primary, consumer1: primary, setup1: primary, writer2: primary, client1: primary}
expect: any
steps:
  - setup1: create table t (id bigint primary key, value bigint); create publication moving for table t
  - consumer1: select pg_create_logical_replication_slot('test', 'pgoutput', false, true)
  - client1: begin; insert into t values (4, 0)
  - owner1: alter publication moving drop table t
  - writer2: insert into t values (12, 0)
  - race:
      - - client1: commit
      - - changes: {slot: test, publication: moving}
  - changes: {slot: test, publication: moving}
