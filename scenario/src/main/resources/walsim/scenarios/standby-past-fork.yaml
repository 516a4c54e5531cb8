description: A standby that has replayed more than the promoted one cannot follow it.
nodes:
  primary: {}
  behind: {upstream: primary}
  ahead: {upstream: primary}
sessions: {writer: primary}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - catch-up: behind
  - disconnect: behind
  - writer: insert into orders values (1, 10)
  - catch-up: ahead
  - crash: primary
  # This standby is behind, so timeline 2 forks before the insert that the other has already replayed.
  - promote: behind
  - follow: {ahead: behind}
    expect: {message: forked off current database system timeline}
