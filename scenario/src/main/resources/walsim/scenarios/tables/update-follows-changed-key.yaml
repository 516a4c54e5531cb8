description: A waiting UPDATE or DELETE checks its condition again on the version that the other transaction committed, even if its key changed.
sessions: {first: primary, second: primary}
steps:
  - first: create table items (id int primary key, stock int)
  - first: insert into items values (1, 10), (2, 20)
  - first: begin; update items set id = id + 10, stock = stock + 1
  - second: update items set stock = stock * 2 where stock in (10, 20, 21) returning id, stock
    expect: waits
  - first: commit
  - await: second
    expect: {rows: [[12, 42]]}
  - first: begin; update items set stock = 0 where id = 11
  - second: delete from items where stock > 0 returning id
    expect: waits
  - first: commit
  - await: second
    expect: {rows: [[12]]}
