-- The tables of PostgresQueryTest before the base backup.
do $$ begin
  create collation linguistic (provider = icu, locale = 'en');
exception when feature_not_supported then
  create collation linguistic from "C";
end $$;
create type mood as enum ('sad', 'ok', 'happy');
create domain quantity as int check (value >= 0);
create type address as (street text, number int, tags text[]);

create table kinds (
  id int primary key, flag bool, small int2, big int8, single float4, wide float8, exact numeric,
  word text, short varchar(20), padded char(6), label name, letter "char", bytes bytea, born date,
  clock time, zoned timetz, local timestamp, instant timestamptz, span interval, token uuid,
  raw json, doc jsonb, host inet, network cidr, mac macaddr, bits bit(4), more_bits varbit,
  feeling mood, amount quantity, numbers int[], words text[], period tstzrange, steps int4range,
  home address, lsn pg_lsn);
insert into kinds
select g, g % 2 = 0, g - 5, g * 1000000007::int8, g / 3.0, g / 7.0, round(g / 9.0, g % 5),
  (array['plain', 'a,b', 'say "x"', E'two\nlines', E'cr\r', '', '\.', ' é€😀 ', E'\U0010FFFF!'])[g % 9 + 1],
  'v' || g, 'p' || g % 3, 'n' || g, chr(97 + g % 26), decode(md5(g::text), 'hex'),
  date '1999-12-25' + g * 40, time '01:02:03.5' + g * interval '17 min', '10:00+05:30',
  timestamp '2020-02-28 23:00' + g * interval '13.25 h',
  timestamptz '2021-03-27 12:00+00' + g * interval '7 h', g * interval '1 mon -2 days 3.5 s',
  md5(g::text)::uuid, format('{"b": %s,  "a": [1]}', g)::json,
  jsonb_build_object('n', g, 'name', 'x' || g, 'list', jsonb_build_array(g, null, 'z')),
  ('10.0.0.' || g)::inet, '192.168.0.0/16', '08:00:2b:01:02:03', g::bit(4), g::bit(7),
  (enum_range(null::mood))[g % 3 + 1], g, array[g, null, 3], array['a b', g::text, ''],
  tstzrange('2020-01-01', '2020-01-01'::timestamptz + g * interval '1 day'), int4range(0, g),
  row('Main, "St"', g, array['x'])::address, '0/10'::pg_lsn + g
from generate_series(1, 40) g;
insert into kinds (id) values (0);

create table accounts (id int primary key, branch int, owner text collate linguistic, balance numeric(12, 2));
insert into accounts
select g, nullif(g % 7, 0), (array['alice', 'Bob', 'carol', 'Dave', 'Émile', null])[g % 6 + 1], g * 1.25
from generate_series(1, 3000) g;
create index accounts_branch on accounts (branch desc, id);
create index accounts_owner on accounts (owner);
create index accounts_partial on accounts (balance) where id < 10;

create table documents (id int primary key, body text, fast text, plain text);
do $$ begin
  alter table documents alter fast set compression lz4;
exception when feature_not_supported then
end $$;
alter table documents alter plain set storage external;
create function long_text(seed int, parts int) returns text language sql
  as $$ select string_agg(md5(seed || '-' || part) || repeat('x', 60), '') from generate_series(1, parts) part $$;
insert into documents select g, long_text(g, g * 30), long_text(g, g * 30), long_text(g, g * 20)
from generate_series(1, 6) g;

create table events (happened date, region text, id int, note text) partition by range (happened);
create table events_other partition of events default;
create table events_2021 partition of events for values from ('2021-01-01') to ('2022-01-01')
  partition by list (region);
create table events_2021_null partition of events_2021 for values in (null);
create table events_2021_west partition of events_2021 for values in ('west', 'south');
create table events_2021_east partition of events_2021 for values in ('zone', 'east');
create table events_old (note text, unused int, id int, region text, happened date);
alter table events_old drop unused;
alter table events attach partition events_old for values from (minvalue) to ('2021-01-01');
create index on events (id);
insert into events
select date '2020-10-01' + g * 5, (array['west', 'east', null])[g % 3 + 1], g, 'note ' || g
from generate_series(1, 120) g;

create table shards (id int8) partition by hash (id);
create table shards_3 partition of shards for values with (modulus 4, remainder 3);
create table shards_1 partition of shards for values with (modulus 4, remainder 1);
create table shards_0 partition of shards for values with (modulus 2, remainder 0);
insert into shards select generate_series(1, 30);

create table animals (id int, name text);
create table birds (wings int) inherits (animals);
create table owls () inherits (birds);
create table fish () inherits (animals);
create table hybrids () inherits (owls, fish);
insert into hybrids values (5, 'hybrid');
insert into fish values (4, 'cod');
insert into owls values (3, 'owl', 2);
insert into birds values (2, 'tit', 2);
insert into animals values (1, 'cat');

create schema "Odd Schema";
create table "Odd Schema"."a ""b"", c" ("x,y" int, "select" text);
insert into "Odd Schema"."a ""b"", c" values (1, 'one');
create table no_columns ();
insert into no_columns default values;
create table journal (id int primary key, entry text);
insert into journal select g, 'entry ' || g from generate_series(1, 200) g;
create materialized view totals as select branch, sum(balance) from accounts group by 1;
create view account_view as table accounts;
create unlogged table scratch (id int);
create table prices (price money);
insert into prices values (1);

-- The operands of RandomQueries.
create table samples (
  id int primary key, i2 int2, i4 int4, i8 int8, n numeric, f4 float4, f8 float8, t text,
  v varchar(10), c char(5), nm name, b bool, d date, ts timestamp, tz timestamptz, iv interval,
  j jsonb, e mood, q quantity, a int[]);
insert into samples values
  (1, 0, 0, 0, 0, 0, 0, '', '', '', '', false, '2000-01-01', '2000-01-01', '2000-01-01', '0', '{}', 'sad', 0, '{}'),
  (2, 1, 1, 1, 1.0, 1, 1, 'a', 'a', 'a', 'a', true, '2020-02-29', '2020-02-29 12:30:45.678', '2021-03-28 01:30+00', '1 day', '{"a": 1}', 'ok', 1, '{1}'),
  (3, -1, -7, -3, -2.50, -0.5, -2.5, 'a ', 'a ', 'a ', 'a ', null, '1999-12-31', '1969-12-31 23:59:59.5', '2021-10-31 00:30+00', '-1 mon 2 days', '[1, "b", null]', 'happy', 2, '{1,2,3}'),
  (4, 3, 10, 100, 1.00, 0.1, 0.1, 'Abc%', 'a_c', 'ABC', 'abc', true, '2021-01-31', '2021-01-31 23:59:59', '2021-01-31 23:00+00', '36:00:00.25', '{"a": {"b": "x"}, "b": null}', 'ok', 3, '{null,2}'),
  (5, 7, 2, 5, 0.001, 3.5, 1e-5, 'é€😀', 'Éa', 'é', 'É', false, '0001-01-01 BC', '1900-03-01 04:00', '1880-06-01 12:00+00', '1 year 3 days', '"s"', 'sad', 4, '{0}'),
  (6, 2, 42, 12345678901, 12345.6789, 1234.5, 123456789.125, '12', '7', '3', '1', true, '2027-01-08', '2027-01-08 02:00', '2027-07-08 02:00+00', '30 days', '2.50', 'happy', 5, '{42,7}'),
  (7, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null),
  (8, 32767, 2147483647, 9223372036854775807, 1e30, 3e38, 1e308, 'a\b', '%', 'abcde', 'z', true, '9999-12-31', '9999-12-31', '2100-01-01', '100 years', 'null', 'ok', 6, '{{1,2},{3,4}}'),
  (9, -32768, -2147483648, -9223372036854775808, 'NaN', 'NaN', '-Infinity', 'ab', 'AB', 'b', 'b', false, 'infinity', '-infinity', 'infinity', '-100 years', 'true', 'sad', 7, '{-1}');
