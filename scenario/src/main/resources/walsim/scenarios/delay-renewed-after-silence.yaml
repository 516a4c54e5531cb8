description: A second conflict gets the full delay again if its record is in the most recently received WAL.
walsim-only: it depends on real timers, which are unreliable on a loaded machine
settings: {max_standby_streaming_delay: 2s}
sessions: {writer: primary, first: standby, second: standby}
steps:
  - writer: create table a (id bigint primary key, value bigint)
  - writer: create table b (id bigint primary key, value bigint)
  - catch-up: standby
  - first: begin; select count(*) from a; select pg_sleep(3.2); commit
    expect: waits
  - second: begin; select count(*) from b; select pg_sleep(3.2); commit
    expect: waits
  - writer: truncate a
  - sleep: 1s
  - writer: truncate b
  # At 2 s replay cancels the first query. It is still in the newest WAL chunk, so it waits until 4 s.
  - await: first
    expect: {error: "40001"}
  - await: second
