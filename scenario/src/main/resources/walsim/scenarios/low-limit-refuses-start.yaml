description: A standby with a lower limit than its primary's does not start.
nodes:
  primary: {}
  standby: {upstream: primary, settings: {max_connections: 50}}
steps:
  - start: standby
    expect: {message: insufficient parameter settings}
