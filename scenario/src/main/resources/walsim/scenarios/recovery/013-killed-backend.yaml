description: After SIGKILL of one backend, every session loses its connection, and the node recovers exactly the committed rows.
nodes: {primary: {}}
sessions: {victim: primary, sleeper: primary}
steps:
  - victim: create table events (name text); insert into events values ('1 committed')
  - victim: begin; insert into events values ('uncommitted') returning name
    expect: {rows: [[uncommitted]]}
  - sleeper: select pg_sleep(50)
    expect: waits
  - kill: victim
  - victim: select 1
    expect: {error: "08006"}
  - await: sleeper
    expect: {error: "08006"}
  - victim: select name from events
    expect: {rows: [[1 committed]]}
  - victim: insert into events values ('2 after the crash')
  - restart: primary
  - victim: insert into events values ('3 after the restart'); select name from events order by name
    expect: {rows: [[1 committed], [2 after the crash], [3 after the restart]]}
