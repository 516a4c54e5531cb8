description: A standby that crashes soon after its promotion replays records for pages that a later truncation removed.
settings: {checkpoint_timeout: 1h}
sessions: {writer: primary, successor: standby}
steps:
  - writer: create table early (n int); insert into early select g from generate_series(1, 3000) g
  # Vacuum's records refer to pages of the table without restoring them.
  - writer: checkpoint; vacuum early
  - catch-up: standby
  - successor: checkpoint
  # These changes move the standby's minimum recovery point past the vacuum.
  - writer: create table late (n int, note text); insert into late select g, 'row ' || g from generate_series(1, 3000) g; truncate late
  - catch-up: standby
  - promote: standby
  - successor: truncate early; vacuum early; insert into early select g from generate_series(1, 1000) g
  - crash: standby
  - start: standby
  - successor: select count(*) from early
    expect: {rows: [[1000]]}
