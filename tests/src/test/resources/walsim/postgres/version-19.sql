-- Follows delete-and-vacuum.sql on PostgreSQL 19, and writes the records that are new there.

-- Inserts set the prune xid, so a read-only scan marks full pages all-visible without a vacuum.
create table appended (id int, filler text);
insert into appended select g, repeat('x', 100) from generate_series(1, 400) g;
select count(*) from appended;
-- The same with tuples to remove, and then with a page image after a checkpoint.
delete from appended where id = 3;
update appended set filler = repeat('y', 100) where id = 70;
select count(*) from appended;
insert into appended select g, repeat('x', 100) from generate_series(401, 700) g;
checkpoint;
select count(*) from appended;

-- Updates that clear the map bits of both heap pages, of the old one only, and of the new one only.
vacuum appended;
update appended set id = -id where id = 200;
update appended set id = -id where id = 300;
vacuum appended;
select from appended where id = 400 for update;
delete from appended where id = 401;
update appended set id = -id where id = 400;
vacuum freeze appended;
select from appended where id = 500 for update;

-- COPY FREEZE sets the map in its multi-insert records; a plain COPY then clears it.
begin;
create table frozen (n int);
\copy frozen from 'numbers.txt' with (freeze)
\copy frozen from 'numbers.txt' with (freeze)
commit;
create table copied (like frozen);
\copy copied from 'numbers.txt'
vacuum copied;
\copy copied from 'numbers.txt'

-- A logical slot switches logical decoding on at wal_level = replica.
select from pg_create_logical_replication_slot('slot', 'pgoutput');
create table repacked (id int primary key, n int);
create publication published for table repacked;
alter publication published rename to renamed;
insert into repacked select g, 0 from generate_series(1, 300) g;
update repacked set n = 1 where id % 3 = 0;
repack (concurrently) repacked;
delete from repacked where id % 5 = 0;
repack repacked using index repacked_pkey;
checkpoint;
drop publication renamed;
select pg_drop_replication_slot('slot');

-- Once every database is frozen, the multixacts of the earlier script are truncated.
alter database template0 allow_connections true;
vacuum freeze;
\connect template1
vacuum freeze;
\connect template0
vacuum freeze;
\connect postgres
alter database template0 allow_connections false;
