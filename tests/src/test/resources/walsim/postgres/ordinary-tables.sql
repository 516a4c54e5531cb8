-- Rows of many shapes, for ExportTest. It runs on a walsim primary.
create table typed (
  id serial primary key, flag boolean, small smallint, label varchar(20) not null default 'none',
  filler char(84), amount numeric(12, 3), ratio float8, at timestamptz, day date, token uuid, body text
) with (fillfactor = 80);
create index on typed (label, amount desc);
insert into typed (flag, small, label, filler, amount, ratio, at, day, body)
  select g % 2 = 0, nullif(g % 5, 0), 'label ' || g % 40, 'x', g / 7.0, g * 0.5, '2027-01-08 05:00+00',
         '2027-01-08', case when g % 3 > 0 then repeat('b', g % 300) end
  from generate_series(1, 600) g;
-- Heap-only updates, updates of indexed columns and of the key, and combo command ids.
update typed set small = 9, token = '00000000-0000-0000-0000-000000000001' where id % 11 = 0;
checkpoint;
update typed set label = 'changed', body = null where id % 13 = 0;
begin;
update typed set id = id + 1000 where id % 17 = 0;
update typed set body = repeat('c', 5000) where id > 1500;
savepoint s;
delete from typed where id > 1000;
rollback to s;
commit;
delete from typed where id between 300 and 600;
vacuum typed;
alter table typed add column stock int not null default 5;
update typed set stock = 6 where id < 20;
create unique index on typed (stock, id);

create table keyless (a int, b text);
alter table keyless replica identity full;
copy keyless from stdin;
1	one
2	\N
\.
vacuum keyless;
copy keyless from stdin;
3	three
\.
update keyless set b = 'two' where a = 2;
delete from keyless where a = 1;
alter table keyless add primary key (a);
create index dropped on keyless (b);
drop index dropped;

create table emptied (id bigserial, note text unique);
insert into emptied (note) values ('a');
truncate emptied restart identity;
insert into emptied (note) select 'n' || g from generate_series(1, 400) g;
delete from emptied where id > 10;
vacuum emptied;

-- A sequence's page equals its last record only when the values that it covers are used up.
select setval('typed_id_seq', 2000), setval('emptied_id_seq', 500, false);
create sequence counter increment by 3;
select nextval('counter') from generate_series(1, 66);
