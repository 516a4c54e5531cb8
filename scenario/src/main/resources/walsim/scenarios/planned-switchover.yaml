description: A clean shutdown replicates every commit, and the old primary follows the new one.
sessions: {old: primary, new: standby}
steps:
  - old: create table orders (id bigint primary key, value bigint)
  - old: insert into orders values (1, 10), (2, 20)
  # A primary sends all its WAL, including the shutdown checkpoint, before it exits.
  - stop: primary
  - promote: standby
  - new: insert into orders values (3, 30)
  # The new timeline begins where the old primary's WAL ends, so there is nothing to rewind.
  - follow: {primary: standby}
  - catch-up: primary
  - old: select id from orders order by id
    expect: {rows: [[1], [2], [3]]}
  - old: insert into orders values (4, 40)
    expect: {error: "25006"}
