description: A standby that is behind the fork follows the promoted one onto its new timeline.
nodes:
  primary: {}
  first: {upstream: primary}
  second: {upstream: primary}
sessions: {writer: primary, heir: first, reader: second}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - catch-up: second
  - disconnect: second
  - writer: insert into orders values (1, 10)
  - catch-up: first
  - crash: primary
  - promote: first
  - heir: insert into orders values (2, 20)
  # The standby receives the rest of timeline 1 from its new upstream, and then timeline 2.
  - connect: second
  - follow: {second: first}
  - catch-up: second
  - reader: select id from orders order by id
    expect: {rows: [[1], [2]]}
