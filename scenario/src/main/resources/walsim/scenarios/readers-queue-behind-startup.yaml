description: While replay waits for a lock, new readers of that table wait behind it.
settings: {max_standby_streaming_delay: -1}
sessions: {writer: primary, holder: standby, newcomer: standby}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 10)
  - catch-up: standby
  - holder: begin; select count(*) from orders
  - writer: truncate orders
  - catch-up: standby
    expect: waits
  - newcomer: select count(*) from orders
    expect: waits
  # The session that already holds the lock does not wait.
  - holder: select count(*) from orders; commit
    expect: {rows: [[1]]}
  - await: standby
  - await: newcomer
    expect: {rows: [[0]]}
