description: The average of floats fails if their variance overflows.
nodes: {primary: {}}
sessions: {client: primary}
steps:
  - client: select avg(x) from (values ('0.1'::float8), ('1e308')) q (x)
    expect: {error: "22003"}
  - client: select avg(x) from (values ('0.1'::float8), ('Infinity'), ('1e308')) q (x)
    expect: {rows: [[Infinity]]}
