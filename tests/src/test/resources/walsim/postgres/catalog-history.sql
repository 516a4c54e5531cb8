-- DDL between points at which the server describes its catalog. :committed and :uncommitted print one.
create schema shop;
create type shop.mood as enum ('sad', 'happy');
create type shop.pair as (first int, second shop.mood[]);
create type shop.span as range (subtype = shop.mood);
create domain shop.label as text check (value <> '');
create table shop.orders (id int primary key, body text, mood shop.mood, pair shop.pair, span shop.span, label shop.label);
create index on shop.orders (body collate "C" desc nulls last, (id + 1)) include (mood) where id < 0;
create table shop.parts (id int, body text) partition by range (id);
create table shop.parts_low partition of shop.parts for values from (0) to (100);
create table shop.parts_high partition of shop.parts for values from (100) to (1000);
create index on shop.parts (id);
create unlogged table scratch (id int);
create materialized view "Größe ""1""" as select 1 as one;
create view orders_view as select mood from shop.orders;
create sequence counter;
insert into shop.orders select id, :long_text from generate_series(1, 5) id;
insert into shop.parts select id, 'part' from generate_series(95, 105) id;
:committed

begin;
alter table shop.orders add column added text default 'default', drop column label;
savepoint first;
alter table shop.orders rename column body to renamed;
create table undone (id int primary key);
:uncommitted
rollback to first;
:uncommitted
alter type shop.mood add value 'calm' before 'happy';
truncate shop.parts_low;
:uncommitted
commit;
:committed

begin;
alter table shop.orders add column aborted int;
:uncommitted
rollback;
:committed

vacuum full pg_class;
vacuum full pg_attribute;
vacuum full pg_namespace;
vacuum full pg_database;
reindex table pg_index;
reindex table pg_type;
alter schema shop rename to store;
alter type store.mood rename value 'sad' to 'glum';
:committed

cluster store.orders using orders_pkey;
alter table store.orders alter column id type bigint;
alter table store.orders set tablespace spare;
reindex table concurrently store.orders;
insert into store.orders select id, :long_text from generate_series(6, 8) id;
:committed

begin;
create table prepared (id int);
drop view orders_view;
prepare transaction 'ddl';
:committed
commit prepared 'ddl';
drop table scratch;
insert into store.parts values (1, 'after the truncation');
alter table store.parts detach partition store.parts_high;
:committed

create table staging as select id, :long_text body from generate_series(1, 3) id;
update early set body = 'changed' where id = 1;
alter table staging rename to published;
\connect template1
create database cloned template postgres :file_copy;
create database logged template postgres;
alter database cloned rename to copied;
\connect copied
insert into early values (100, 'in the copy');
:committed
\connect logged
vacuum full pg_class;
:committed
\connect template1
drop database logged;
alter database early_database set tablespace spare;
\connect early_database
create table moved (id int);
:committed
\connect postgres
:committed
