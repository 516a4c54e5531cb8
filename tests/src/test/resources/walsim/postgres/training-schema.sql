-- A table with the common types, beside pgbench's. The other databases only take space.
alter database template0 is_template false;
alter database template1 is_template false;
drop database template0;
drop database template1;

create type status as enum ('new', 'paid');
create table orders (
  id bigint primary key,
  customer int not null,
  status status,
  total numeric(10, 2),
  weight float8,
  gift bool,
  created timestamptz,
  due date,
  token uuid,
  tags text[],
  details jsonb,
  note text
);
create index on orders (customer);

create procedure add_orders(first_id int, last_id int) language sql as $$
  insert into orders
  select g, g * 7919::bigint % 5000, 'new', g % 1000 / 4.0, g % 16 / 8.0, g % 2 = 0,
    timestamptz '2026-01-01' + g * interval '1 s', date '2026-02-01' + g % 30, md5((g % 10)::text)::uuid,
    array['a', 'b'], jsonb_build_object('line', g % 5), case when g % 1000 = 0 then repeat('note ', 60000) end
  from generate_series(first_id, last_id) g
$$;
call add_orders(1, 5000);
