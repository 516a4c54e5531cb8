description: A subscriber matches columns by name, converts values through text, and fills its own columns with their defaults.
nodes: {primary: {}, subscriber: {}}
sessions: {writer: primary, admin: subscriber}
steps:
  - writer: create table t (id int primary key, price float8, note text, seen timestamptz)
  - writer: insert into t values (1, 1.256, 'copied', '2024-02-29 12:00:00+02'), (2, null, '', null)
  - writer: create publication pb for table t
  - admin: create table t (seq serial, note varchar(8), origin text default 'remote', seen text, price numeric(5, 2), id bigint primary key)
  - admin: create subscription sub connection 'primary' publication pb
  - catch-up: subscriber
  - admin: update t set origin = 'local' where id = 1
  - writer: insert into t values (3, 3, 'streamed', null); update t set id = 10, note = 'moved' where id = 1; delete from t where id = 2
  - catch-up: subscriber
  - admin: select id, seq, note, origin, price, seen is null from t order by id
    expect: {rows: [[3, 3, streamed, remote, "3.00", true], [10, 1, moved, local, "1.26", false]]}
  - writer: insert into t values (4, 4, 'more than eight', null)
  - catch-up: subscriber
    expect: {error: "22001"}
