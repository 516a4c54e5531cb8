description: A scan crosses a leaf while redo splits it. The split is the leaf's first change since a checkpoint.
variants: [split-exposes-unwritten-sibling]
walsim-only: the split needs leaf pages of four keys
settings: {walsim.max_keys_per_page: 4}
sessions: {writer: primary, reader: standby}
steps:
  - writer: create table t (id bigint primary key, value bigint)
  - writer: insert into t select g, 0 from generate_series(1, 4) g
  # The checkpoint makes the split record contain a full-page image of the left half.
  - writer: checkpoint
  - catch-up: standby
  - reader: begin isolation level repeatable read; select count(*) from t
  - pause: standby
  - writer: insert into t values (5, 0)
  - disconnect: standby
  - race:
      - - reader: select id from t order by id
          expect: {rows: [[1], [2], [3], [4]]}
      - - resume: standby
