description: A cursor keeps its link to a leaf that is deleted, and then reused.
variants: [page-reuse-without-conflict]
walsim-only: it needs leaf pages of five keys
settings: {walsim.max_keys_per_page: 6, max_standby_streaming_delay: 0}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - writer: insert into t select g, 0 from generate_series(1, 205) g
  # These rows fill one leaf, and begin the second heap page. The cursor pins the first heap page.
  - writer: delete from t where id between 186 and 190
  - catch-up: standby
  - reader: begin; declare c cursor for select id from t where id between 181 and 195; fetch 1 from c
  # The first vacuum deletes the leaf. The second frees it, now that a later transaction has ended.
  # That transaction adds no row to t, since marking the row's page all-visible would conflict too.
  - writer: vacuum t; create table later (id bigint primary key, value bigint); vacuum t
  - writer: insert into t values (206, 0), (207, 0)
  - catch-up: standby
  - reader: fetch all from c
    expect: {error: "40001"}
