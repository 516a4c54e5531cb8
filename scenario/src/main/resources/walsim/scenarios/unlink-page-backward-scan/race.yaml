description: A backward scan crosses a leaf while redo unlinks it.
variants: [unlink-one-page-at-a-time]
settings: {walsim.max_keys_per_page: 4, max_standby_streaming_delay: -1}
sessions: {writer: primary, reader: standby}
steps:
  # Three leaves: block 1 has ids 1 to 3, block 2 has 4 to 6, and block 4 has the rest.
  - writer: create table t (id bigint primary key, value bigint)
  - writer: insert into t select g, 0 from generate_series(1, 9) g
  - writer: delete from t where id between 4 and 6
  - catch-up: standby
  - reader: select count(*) from t
    expect: {rows: [[6]]}
  # Vacuum empties the middle leaf. The standby receives all records, and replays those before the unlink.
  - hold: writer at btree-page-half-dead
  - writer: vacuum t
    expect: waits
  - catch-up: standby
  - pause: standby
  - release: writer
  - await: writer
  - log-snapshot: primary
  - disconnect: standby
  - race:
      - - reader: select id from t order by id desc
          expect: {rows: [[9], [8], [7], [3], [2], [1]]}
      - - resume: standby
