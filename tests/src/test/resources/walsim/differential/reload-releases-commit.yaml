description: A commit is released by a reload that names a standby which already has it.
quiesce: true
nodes:
  primary: {settings: {synchronous_standby_names: absent}}
  standby: {upstream: primary}
sessions: {writer: primary, operator: primary}
steps:
  - writer: create table t (id bigint primary key, value bigint)
    expect: any
  - operator: alter system set synchronous_standby_names = 'standby'; select pg_reload_conf()
  - writer: insert into t values (1, 0)
