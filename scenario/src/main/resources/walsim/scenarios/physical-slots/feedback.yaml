description: A slot keeps its standby's feedback during a disconnection, so vacuum cancels no query.
settings: {hot_standby_feedback: on, max_standby_streaming_delay: 0}
nodes:
  primary: {}
  standby: {upstream: primary, settings: {primary_slot_name: s}}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint); insert into t values (1, 0), (2, 0)
  - expect-log: {standby: replication slot "s" does not exist}
  - writer: select slot_name from pg_create_physical_replication_slot('s')
  - catch-up: standby
  - reader: begin isolation level repeatable read; select count(*) from t
  - writer: select active, xmin is not null from pg_replication_slots
    until: {rows: [[t, t]]}
  - writer: select pg_drop_replication_slot('s')
    expect: {error: "55006"}
  - disconnect: standby
  - writer: select active, xmin is not null from pg_replication_slots
    until: {rows: [[f, t]]}
  - writer: delete from t where id = 1; vacuum (truncate false) t
  - connect: standby
  - catch-up: standby
  - reader: select count(*) from t
    expect: {rows: [[2]]}
