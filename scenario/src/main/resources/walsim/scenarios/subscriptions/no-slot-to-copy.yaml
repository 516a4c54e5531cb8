description: A table cannot be copied while its subscription has the only slot.
settings: {max_replication_slots: 1}
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id bigint primary key, value bigint); create publication pb for table t
  - admin: create table t (id bigint primary key, value bigint)
  - admin: create subscription sub connection 'primary' publication pb
  - catch-up: subscriber
    expect: {error: "53400"}
