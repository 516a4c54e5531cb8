-- PostgreSQL runs each line, and walsim refuses it with SQLSTATE 0A000.
select * from item, pair
select * from item join pair on a = id
select 1 union select 2
with w as (select 1) select * from w
select id from item where exists (select from pair where a = id)
select id, row_number() over () from item
select distinct on (active) id from item
select * from item for update
select generate_series(1, id) from item
select array[1, 2]
select name from item where name ~ '^b'
select * from pg_proc
select * from item_id_seq
insert into item (name) values ('bolt') on conflict do nothing
update item set price = c from pair where a = id
delete from item using pair where a = -id
create table checked (a int check (a > 0))
create table child (a int references item)
create table always (a int generated always as identity)
create temporary table scratch (a int)
create view v as select 1
create index on item (lower(name))
create index on item (price) where active
create index on item using hash (price)
create function f() returns int language sql as 'select 1'
create schema other
alter table item drop column added
alter table item rename to renamed_item
alter table pair add column noise float8 default random()
explain select 1
vacuum full pair
do $$ begin end $$
begin isolation level serializable
select pg_read_file('postgresql.conf')
