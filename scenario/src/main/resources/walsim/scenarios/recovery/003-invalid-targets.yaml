description: ALTER SYSTEM refuses a target timeline or xid that is no number, or is out of range.
min-postgres-version: 19
nodes: {primary: {}}
sessions: {admin: primary}
steps:
  - admin: alter system set recovery_target_timeline = 'next'
    expect: {error: "22023"}
  - expect-log: {primary: '"recovery_target_timeline" is not a valid number.'}
  - admin: alter system set recovery_target_timeline = '0'
    expect: {error: "22023"}
  - expect-log: {primary: '"recovery_target_timeline" must be between 1 and 4294967295.'}
  - admin: alter system set recovery_target_timeline = '4294967296'
    expect: {error: "22023"}
  - expect-log: {primary: '"recovery_target_timeline" must be between 1 and 4294967295.'}
  - admin: alter system set recovery_target_xid = 'last'
    expect: {error: "22023"}
  - expect-log: {primary: '"recovery_target_xid" is not a valid number.'}
  - admin: alter system set recovery_target_xid = '-7'
    expect: {error: "22023"}
  - expect-log: {primary: '"recovery_target_xid" is not a valid number.'}
  # Epoch 1 and xid 2.
  - admin: alter system set recovery_target_xid = '4294967298'
    expect: {error: "22023"}
  - expect-log: {primary: '"recovery_target_xid" without epoch must be greater than or equal to 3.'}
