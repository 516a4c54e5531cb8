select * from kinds
select * from accounts
select * from documents
select * from events
select * from journal
select * from fish
table shards
table animals
table only animals
table only events
table totals
table no_columns
select * from "Odd Schema"."a ""b"", c"
select ctid, xmin, tableoid, a.* from public.accounts as a where id < 40
select tableoid::regclass, ctid, id from events
select xmin, count(*) from journal group by xmin order by min(id)
select relname, relkind, relnatts from pg_class where relname like 'events%' order by 1
select id from accounts order by id desc limit 5 offset 3
select id, branch from accounts where branch = 3 and id > 2900 order by id desc
select id, branch from accounts order by branch nulls first, id desc limit 600
select id, branch from accounts order by branch, id desc
select id, branch from accounts where branch is null and id between 50 and 900
select id from accounts where branch < 2 and branch >= 1 and 700 > id
select * from accounts where id in (2999, 5, 5, 300, 77777) or id = 1
select id from accounts where id > 2990.5 and id <= 3000::int8
select id from accounts where balance < 30 order by balance, id
select owner, id from accounts order by owner desc, id limit 1200
select owner from accounts order by owner limit 700
select distinct owner from accounts order by owner nulls first
select owner, count(*), sum(balance) from accounts group by owner order by owner
select branch, min(owner), max(owner) from accounts group by branch order by branch
select id from accounts where owner = 'Bob' order by owner collate "C", balance desc, id
select min(id), max(id), max(branch), min(branch) from accounts
select min(id), max(id) filter (where balance < 100) from accounts where id > 1000000
select count(*), count(branch), count(distinct branch), avg(id), avg(balance), sum(id::int8) from accounts
select id % 1000 as bucket, count(*), max(balance) from accounts group by bucket having count(*) > 2 order by 1
select branch, count(distinct owner), sum(distinct id % 10) from accounts group by 1 order by 1 desc
select distinct id % 900, owner collate "C" from accounts order by 2, 1
select id, owner, count(*) from accounts group by id order by id fetch first 3 rows only
select * from events where id between 30 and 60 order by note desc, id
select region, bool_and(id > 2), bool_or(id = 7), min(happened) from events group by region order by region
select id, length(body), md5(fast), octet_length(plain) from documents where body like '%xx%' order by plain
select feeling, count(*), avg(span), max(numbers) from kinds group by 1 order by 1
select sum(single), avg(single), sum(wide), avg(wide), sum(exact), avg(small) from kinds
select doc -> 'list' ->> -1, doc ->> 'name' as name, host::text from kinds where doc -> 'n' = '3' or 3 = any(numbers)
select id from kinds where token = 'c4ca4238-a0b9-2382-0dcc-509a6f75849b' or host = '10.0.0.2' or padded = 'p0'
select date_trunc('day', instant), count(*) from kinds where instant >= '2021-03-28 01:00' group by 1 order by 1
SELECT 1 + 1, E'a\tb\u00e9\x41\101', $x$it's$x$ /* c /* d */ */, true, 1e3, -2147483648, .5::float8 "A b" -- e
select * from missing
select nothing from accounts
select id, count(*) from journal
select 1 / (id - 1) from accounts order by 1
select id from accounts where id
select id from accounts where id = 'x'
select id + entry from journal
select distinct id from accounts order by balance
select id from accounts order by 2
select id from accounts limit -1
select sum(count(*)) from accounts
select id from accounts where count(*) > 1
select b.id from accounts a
select id as x, branch as x from accounts order by x
select id from accounts where 1 < 2 < 3
