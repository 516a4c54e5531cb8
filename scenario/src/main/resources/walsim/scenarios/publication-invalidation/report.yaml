description: The statements of the pgsql-hackers report, unchanged, after which the slot must yield d3 and d4.
variants: [invalidations-not-distributed]
nodes: [{name: primary}]
sessions: {S1: primary, S2: primary}
steps:
  - S1: CREATE PUBLICATION pb;
  - S1: select pg_create_logical_replication_slot('test', 'pgoutput')
  - S1: CREATE TABLE d(data text not null);
  - S1: INSERT INTO d VALUES('d1');
  - S2: BEGIN; INSERT INTO d VALUES('d2');
  - S1: ALTER PUBLICATION pb ADD TABLE d;
  - S2: COMMIT
  - S2: INSERT INTO d VALUES('d3');
  - S1: INSERT INTO d VALUES('d4');
  - changes: {slot: test, publication: pb}
    expect: {rows: [[insert, d, d3], [insert, d, d4]]}
