description: Crash recovery replays the pruning of pages that a later drop or truncation removed.
nodes: {primary: {}}
sessions: {writer: primary}
steps:
  # The table exists at the checkpoint, and is dropped after its vacuum.
  - writer: &fill create table t (n int) with (fillfactor = 50); insert into t select g from generate_series(1, 1000) g; update t set n = n + 1
  - writer: checkpoint; vacuum t; drop table t
  - crash: primary
  - start: primary

  # The table is created and dropped after the checkpoint.
  - writer: *fill
  - writer: vacuum t; drop table t
  - crash: primary
  - start: primary

  # TRUNCATE follows a vacuum that logs full-page images.
  - writer: *fill
  - writer: checkpoint; vacuum t; truncate t; insert into t select g from generate_series(1, 10) g
  - crash: primary
  - start: primary
  - writer: select count(*), sum(n) from t; drop table t
    expect: {rows: [[10, 55]]}

  # TRUNCATE follows a vacuum that logs none.
  - writer: *fill
  - writer: vacuum t; truncate t; insert into t select g from generate_series(1, 10) g
  - crash: primary
  - start: primary
  - writer: select count(*), sum(n) from t; drop table t
    expect: {rows: [[10, 55]]}

  # Vacuum itself truncates the table, and new rows reuse the space.
  - writer: *fill
  - writer: delete from t where n > 400; vacuum t; insert into t select g from generate_series(2001, 2020) g
  - crash: primary
  - start: primary
  - writer: select count(*), sum(n), min(n), max(n) from t
    expect: {rows: [[419, 120409, 2, 2020]]}
