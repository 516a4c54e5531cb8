description: "Text stays text.\nshellcheck $(touch injected) `touch injected`"
nodes: {done: {settings: {cluster_name: "it's $HOME `id` \\ \"x\""}}}
sessions: {fi: done, other-1: done}
steps:
  - fi: select 'it''s', '"$HOME" $(echo x) `echo x` !! %s & ~ *', 'a\b\', E'a\'b', $$ ' $$, $q$ $$ \! echo x $q$
    expect: {rows: [["it's", "\"$HOME\" $(echo x) `echo x` !! %s & ~ *", "a\\b\\", "a'b", " ' ", " $$ \\! echo x "]]}
  - fi: |
      select 'a
      EOF
      \q

      SQL', -- :USER ' \q
        /* \q ' */ 'a|b' as ":USER \q", null, '', '\N', '‘é’'
    expect: {rows: [["a\nEOF\n\\q\n\nSQL", "a|b", null, "", "\\N", "‘é’"]]}
  # psql has a variable PORT, and would replace the slice's upper bound by its value.
  - fi: select (array[1, 2, 3])[1:PORT], ':PORT', 1::text from (select 2 as port) t
    expect: {rows: [["{1,2}", ":PORT", 1]]}
  - fi: show cluster_name
    expect: {rows: [["it's $HOME `id` \\ \"x\""]]}
  - fi: select E'`echo x` $HOME \' " \\ \\! :USER\nsecond line\n'
    save: ON_ERROR-stop
  - other-1: select :'ON_ERROR-stop'
    expect: {rows: [["`echo x` $HOME ' \" \\ \\! :USER\nsecond line\n"]]}
  - fi: select 'a $HOME'::int
    expect: {error: 22P02, message: '"a $HOME"'}
  - fi: select (1
    expect: {error: 42601}
  - fi: create table t (id int primary key)
  - fi: insert into t values ($i)
    repeat: 2
  - fi: copy (select id, 'a|b' from t order by id) to stdout
    expect: {rows: [["1\ta|b"], ["2\ta|b"]]}
  - fi: select * from t
    expect: {tag: SELECT 2}
  - race:
      - - fi: delete from t where id = 1 returning id
          expect: {tag: DELETE 1}
      - - other-1: select count(*) from t
          until: {rows: [[1]]}
