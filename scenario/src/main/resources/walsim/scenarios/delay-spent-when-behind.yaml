description: A second conflict gets no delay if more WAL has been received after its record.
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
  - sleep: 500ms
  # This commit is the only difference from delay-renewed-after-silence. Both queries fail at 2 s.
  - writer: insert into a values (1, 0)
  - await: first
    expect: {error: "40001"}
  - await: second
    expect: {error: "40001"}
