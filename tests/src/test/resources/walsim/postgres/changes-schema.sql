create type mood as enum ('sad', 'ok', 'it''s \ fine');
create type pair as (x int, y text);
create domain positive as int check (value > 0);
create function random_text(blocks int) returns text language sql
  as $$select string_agg(md5(random()::text), '') from generate_series(1, blocks)$$;

create table accounts (
  id int primary key, balance numeric, name text, document text, tags text[], mood mood,
  opened timestamptz, details jsonb, pair pair, level positive, ratio float8);
create table keyless (id int, body json, location point, ratio float4, duration interval, data bytea);
create table identities (
  id int generated always as identity primary key, value int,
  doubled int generated always as (value * 2) stored);
create table measurements (id int, value text) partition by range (id);
create table measurements_low partition of measurements for values from (minvalue) to (50);
create table measurements_high partition of measurements for values from (50) to (maxvalue);
create table animals (id int, name char(8));
create table dogs (tricks bit(3)) inherits (animals);
create table ranks (id int primary key, position int unique deferrable);
create table orders (id int primary key);
create table items (id serial primary key, order_id int references orders on delete cascade on update cascade);
create table audit (entry text);
create table "it's :a \gset ""table""
--" ("$$ :x ' \
;" text);

create function audit_order() returns trigger language plpgsql
  as $$begin insert into public.audit values (tg_op); return null; end$$;
create trigger audit after insert or delete on orders for each row execute function audit_order();

insert into accounts (id, balance, name, document)
  select g, g / 4.0, 'name ' || g, case when g % 5 = 0 then random_text(300) end from generate_series(1, 60) g;
-- Older rows take this value from the catalog.
alter table accounts add column region text default 'north', drop column level;
insert into keyless select g % 7, '{"a":  1}', '(1,2)' from generate_series(1, 30) g;
insert into identities (value) select generate_series(1, 20);
insert into measurements select g, 'value ' || g from generate_series(1, 100, 3) g;
insert into ranks select g, g from generate_series(1, 10) g;
insert into orders select generate_series(1, 40);
insert into items (order_id) select g % 40 + 1 from generate_series(1, 90) g;
