description: The checkpoint that ends crash recovery keeps a segment that is not yet archived.
settings:
  wal_keep_size: 0
  archive_mode: on
  walsim.archive_to: wal
nodes:
  primary: {}
sessions: {operator1: primary}
expect: any
steps:
  - race:
      - - fill-disk: primary
      - - operator1: select pg_switch_wal()
  - start: primary
