description: Recovery pauses at a parameter change record with a limit above the standby's own.
nodes:
  primary: {}
  big: {upstream: primary, settings: {max_connections: 120}}
  small: {upstream: big}
sessions: {writer: primary, heir: big, reader: small}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - writer: insert into orders values (1, 10)
  - catch-up: small
  - stop: primary
  # After promotion the node logs its own limits, which size a standby's KnownAssignedXids and lock table.
  - promote: big
  - heir: insert into orders values (2, 20)
  - catch-up: small
    expect: waits
  - reader: select id from orders order by id
    expect: {rows: [[1]]}
  # Replay can continue only after a restart with a higher limit.
  - resume: small
  - await: small
    expect: {message: insufficient parameter settings}
