description: A backward scan runs concurrently with the replay of a whole vacuum, including pruning.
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
  # Vacuum empties and unlinks the middle leaf. The standby receives those records, but does not replay them yet.
  - pause: standby
  - writer: vacuum t
  - log-snapshot: primary
  - disconnect: standby
  - race:
      - - reader: select id from t order by id desc
          expect: {rows: [[9], [8], [7], [3], [2], [1]]}
      - - resume: standby
