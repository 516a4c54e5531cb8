description: A crashed primary with commits past the timeline fork cannot restart as a standby.
sessions: {writer: primary}
steps:
  - writer: create table orders (id bigint primary key, value bigint)
  - catch-up: standby
  - disconnect: standby
  - writer: insert into orders values (1, 10)
  - crash: primary
  - promote: standby
  # The old primary needs pg_rewind, or a new base backup.
  - follow: {primary: standby}
    expect: {message: forked off current database system timeline}
