description: A snapshot conflict wait checks its deadline with exponential backoff, so a delay of 1300 ms lasts 2 s.
walsim-only: it depends on real timers, which are unreliable on a loaded machine
settings: {max_standby_streaming_delay: 1300ms}
sessions: {writer: primary, short: standby, long: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 0)
  - catch-up: standby
  - long: select pg_sleep(2.6)
    expect: waits
  - short: select pg_sleep(1.8)
    expect: waits
  - writer: update orders set value = 1
  - writer: vacuum orders
  # The sleeps of 1, 2, 4 ... 512 ms end at 1.02 s, before the deadline, and the next one lasts 1 s.
  - catch-up: standby
  - await: short
  - await: long
    expect: {error: "40001"}
