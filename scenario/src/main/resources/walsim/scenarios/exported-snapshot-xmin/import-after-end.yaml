description: An import fails after the exporter has ended, with 22023, or with 42704 from PostgreSQL 17 on.
variants: [missing-snapshot-is-undefined]
nodes: {primary: {}}
sessions: {exporter: primary, importer: primary}
steps:
  - exporter: begin isolation level repeatable read; select pg_export_snapshot()
    save: snap
  - exporter: commit
  - importer: begin isolation level repeatable read; set transaction snapshot :'snap'
    expect: {one-of: [{error: "22023"}, {error: "42704"}]}
