description: At read committed, a write that waited for a row evaluates WHERE and SET again on its newest version.
sessions: {first: primary, second: primary}
steps:
  - first: create table stock (item text primary key, quantity int); insert into stock values ('bolt', 5), ('nut', 5), ('screw', 0)
  - first: begin; update stock set quantity = case item when 'bolt' then 0 else 9 end
  - second: update stock set quantity = quantity - 1 where quantity > 0 returning *
    expect: waits
  - first: commit
  # The bolt no longer matches. The screw matches now, but did not in the statement's snapshot.
  - await: second
    expect: {rows: [[nut, 8]]}
  - first: begin; update stock set item = 'rivet' where item = 'nut'
  - second: delete from stock where item in ('nut', 'screw') returning item
    expect: waits
  - first: commit
  - await: second
    expect: {rows: [[screw]]}
