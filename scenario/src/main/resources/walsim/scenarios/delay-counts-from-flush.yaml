description: A lock record reaches the standby only with the next WAL flush, and the standby delay counts from then.
walsim-only: it depends on real timers, which are unreliable on a loaded machine
settings: {max_standby_streaming_delay: 2s}
sessions: {writer: primary, short: standby, long: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - catch-up: standby
  - short: begin; select count(*) from orders; select pg_sleep(3.6); commit
    expect: waits
  - long: begin; select count(*) from orders; select pg_sleep(6); commit
    expect: waits
  - writer: begin; lock table orders
  - sleep: 2500ms
  # max_standby_streaming_delay expires at 4.5 s.
  - writer: commit
  - await: short
  - await: long
    expect: {error: "40001", message: relation lock for too long}
