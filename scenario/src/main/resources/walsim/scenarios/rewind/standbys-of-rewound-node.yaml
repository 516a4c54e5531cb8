description: A standby of a rewound node goes on streaming if it is before the fork, and stops if it is past it.
nodes:
  primary: {}
  promoted: {upstream: primary}
  behind: {upstream: primary}
  ahead: {upstream: primary}
sessions: {old-writer: primary, new-writer: promoted, behind-reader: behind, ahead-reader: ahead}
quiesce: true
steps:
  - old-writer: create table t (id int)
  - start: promoted
  - start: ahead
  - start: behind
  - disconnect: behind
  - promote: promoted
  - old-writer: insert into t values (1)
  - new-writer: insert into t values (2)
  - rewind: {primary: promoted}
  - ahead-reader: select * from t
    expect: {error: "08001"}
  - start: ahead
    expect: {message: forked off current database system timeline}
  - connect: behind
  - catch-up: behind
  - behind-reader: select * from t
    expect: {rows: [[2]]}
