-- The changes of PostgresQueryTest after the base backup. At each :point, another session runs the
-- statements of query-statements.sql.
:point
update accounts set balance = balance + 1 where id % 5 = 0;
delete from accounts where id between 100 and 600;
update documents set body = long_text(99, 300) where id = 2;
alter table journal add column priority int default 7, add column tag text default 'new, "tag"';
insert into journal values (201, 'after the default', null, null);
alter table kinds drop column lsn;
alter type mood add value 'bored' before 'ok';
update kinds set feeling = 'bored' where id % 10 = 1;

-- A prepared transaction with an update and with row locks, and an open one with multixacts.
begin;
update events set note = 'prepared' where id % 4 = 0;
select from accounts where id < 50 for key share;
prepare transaction 'first';
begin;
update accounts set balance = -1 where id < 30;
insert into animals values (6, 'uncommitted');
:point
commit;
:point
commit prepared 'first';

-- More subtransactions than a snapshot lists, some of them rolled back. The xids wrap around.
begin;
do $$ begin
  for i in 1..150 loop
    begin
      update journal set entry = 'sub ' || i where id = i;
      if i % 3 = 0 then raise exception 'undo'; end if;
    exception when raise_exception then
    end;
  end loop;
end $$;
:point
commit;
begin;
delete from journal where id < 20;
rollback;
begin;
delete from shards;
prepare transaction 'second';
vacuum (freeze) accounts;
insert into accounts select g, 3, 'zoe', 0 from generate_series(5000, 5400) g;
:point
rollback prepared 'second';

-- Rewrites and renames.
vacuum full documents;
cluster accounts using accounts_branch;
alter table journal alter priority type numeric(6, 2), drop column tag;
create table replacement (like animals);
insert into replacement values (7, 'filled under another name');
alter table fish rename to former_fish;
alter table replacement rename to fish;
alter table events detach partition events_other;
truncate events_2021_east;
refresh materialized view totals;
vacuum full pg_class;
vacuum full pg_attribute;
:point
