description: A base backup reads a two-phase state file while COMMIT PREPARED removes it.
nodes:
  primary: {}
  standby: {upstream: primary}
sessions: {setup1: primary, admin1: primary, writer1: primary, writer2: primary, writer3: primary, writer4: primary, manager1: primary}
expect: any
steps:
  - setup1: insert into t select g, 0 from generate_series(1, 3) g
  - manager1: commit prepared 'p1'
  - writer4: begin
  - writer2: insert into t values (51, 0)
  - writer3: begin
  - admin1: checkpoint
  - writer1: begin isolation level repeatable read
  - writer3: prepare transaction 'p3'
  - writer4: prepare transaction 'p5'
  - writer4: begin isolation level repeatable read; prepare transaction 'p6'
  - writer1: prepare transaction 'p4'
  - writer1: begin; prepare transaction 'p7'
  - race:
      - - backup: standby
      - - manager1: commit prepared 'p3'
  - converge: commit
