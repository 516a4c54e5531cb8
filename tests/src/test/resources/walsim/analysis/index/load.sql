-- One round of changes. psql's variable round counts from 1.
select setseed(1.0 / :round);
insert into mixed
select i, nullif(floor(random() * 20), 0), nullif(floor(random() * 200), 0) - 100,
  (array['a', 'B', 'é', 'Z', '_'])[1 + i % 5] || md5(i::text),
  (enum_range(null::mood))[1 + i % 3], round((random() * 100 - 50)::numeric, i % 4), array[i % 5, i % 3]
from generate_series(:round * 3000, :round * 3000 + 2999) i;
delete from mixed where a = 3 + :round % 10 or id % 11 = :round % 11;
vacuum mixed;

insert into deep select i, wide_key(i) from generate_series(:round * 300, :round * 300 + 299) i;
insert into prefixed select i, wide_key(i / 100) from generate_series(:round * 400, :round * 400 + 399) i;
delete from deep where id < :round * 300 + 250;
delete from prefixed where id < :round * 400 + 398;
vacuum deep, prefixed;

-- HOT chains, with aborted links and with multixacts as xmax.
update hot set amount = amount + 1;
begin; update hot set amount = -1 where id % 2 = 0; rollback;
begin; select from hot where id % 3 = 0 for key share;
savepoint s; update hot set amount = amount + 1 where id % 3 = 0; commit;

truncate rewritten;
insert into rewritten select i, repeat('x', i % 50) from generate_series(1, 2000) i;
reindex table rewritten;
reindex index concurrently mixed_duplicates;
delete from rewritten where id > 500;
vacuum full rewritten;
create table transient as select generate_series(1, 2000) id;
create index on transient (id);
vacuum full pg_class;
drop table transient;
