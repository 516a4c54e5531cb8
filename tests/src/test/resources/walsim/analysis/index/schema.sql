create database dropped;
create type mood as enum ('sad', 'ok', 'happy');
select format('create collation linguistic from %I', max(collname)) from pg_collation
where collname in ('en-x-icu', 'C.utf8') \gexec

-- Nulls, duplicates (posting lists), both directions, INCLUDE, and a collation that walsim lacks.
create table mixed (id int, a int, b bigint, c text, m mood, n numeric, tags int[]);
create index mixed_plain on mixed (a, b);
create index mixed_reversed on mixed (a desc, b nulls first) include (c);
create index mixed_nulls_last on mixed (a desc nulls last, b desc);
create index mixed_duplicates on mixed (a);
create index mixed_collated on mixed (c collate linguistic);
create index mixed_pattern on mixed (c collate linguistic text_pattern_ops);
create index mixed_types on mixed (m, n, tags);
create index mixed_expression on mixed ((id % 7), b);
create index mixed_partial on mixed (id) where a > 10;
create index mixed_hash on mixed using hash (id);

-- Long keys give a tree of several levels. The repeated ones are compressed.
create table deep (id int, k text);
create index deep_k on deep (k);
create index deep_compressed on deep (repeat(left(k, 20), 200));
create function wide_key(i int) returns text language sql as $$
  select lpad(i::text, 8, '0') || string_agg(md5(i || '.' || j), '') from generate_series(1, 40) j
$$;
create table prefixed (id int, k text);
create index prefixed_k on prefixed (k, id) with (deduplicate_items = off);

create table hot (id int primary key, amount int) with (fillfactor = 50);
insert into hot select generate_series(1, 2000), 0;
create table rewritten (id int primary key, note text);
create table empty (id int primary key);
