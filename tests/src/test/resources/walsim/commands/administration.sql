-- Statements whose output in psql is the same on walsim and on a PostgreSQL 15 primary.
\set VERBOSITY terse
-- Units, and refused values
set lock_timeout = 1500; show lock_timeout;
set lock_timeout to '120s'; show lock_timeout;
select setting, unit, source, context, vartype, min_val, max_val, reset_val from pg_settings where name = 'lock_timeout';
set lock_timeout = default; show lock_timeout;
set lock_timeout = -5;
set lock_timeout = 'soon';
set lock_timeout = 1, 2;
set no_such_parameter = 1;
show no_such_parameter;
set shared_buffers = '1GB';
set hot_standby_feedback = on;
set server_version = '9';
set client_min_messages = loud;
set synchronous_commit = true; show synchronous_commit;
select name, setting, unit, vartype from pg_settings where name in ('max_standby_streaming_delay', 'hot_standby_feedback', 'block_size') order by 1;
set application_name = 'café'; show application_name;
set search_path = "$user", 'My Schema', public; show search_path;
set datestyle = iso, mdy; show datestyle;
set time zone 'europe/berlin'; show time zone; select timestamptz '2027-07-01 00:00+00';
set time zone -3.5; show timezone; select timestamptz '2027-07-01 00:00+00';
set timezone = 'UTC+3'; select timestamptz '2027-07-01 00:00+00';
set timezone = 'Mars/Olympus';
reset all; show search_path;
-- Transactions
set local lock_timeout = '1s'; show lock_timeout;
begin; set lock_timeout = '1s'; rollback; show lock_timeout;
begin; set lock_timeout = '1s'; set local lock_timeout = '2s'; show lock_timeout; commit; show lock_timeout;
begin; set local lock_timeout = '3s'; set lock_timeout = '4s'; commit; show lock_timeout;
begin; savepoint a; set lock_timeout = '5s'; savepoint b; set lock_timeout = '6s'; rollback to b; show lock_timeout;
select 1 / 0; rollback to a; show lock_timeout; set lock_timeout = '7s'; release a; commit; show lock_timeout;
begin; set lock_timeout = '8s'; select 1 / 0; commit; show lock_timeout;
select set_config('lock_timeout', '9s', true), current_setting('lock_timeout'); show lock_timeout;
select set_config('lock_timeout', null, false);
select current_setting('app.user', true) is null; select current_setting('app.user');
begin; set app.tenant = 'x'; show app.tenant; rollback; select current_setting('app.tenant') = '';
set session characteristics as transaction isolation level repeatable read, read only;
begin; show transaction_isolation; show transaction_read_only; create table refused (); rollback;
reset default_transaction_isolation; reset default_transaction_read_only;
begin read only; select 1; set transaction_read_only = off; rollback;
begin read only; savepoint a; set transaction read write; rollback;
begin; savepoint a; set transaction read only; release a; show transaction_read_only; rollback;
begin; select 1; set transaction_isolation = 'repeatable read'; rollback;
begin; alter system set lock_timeout = 1; rollback;
alter system set block_size = 1;
alter system set lock_timeout = 'soon';
-- Timeouts and cancellation
begin; set local statement_timeout = '1ms' \; select pg_sleep(40); rollback;
select pg_cancel_backend(pg_backend_pid()), pg_sleep(40);
select pg_cancel_backend(1), pg_terminate_backend(1), pg_blocking_pids(1);
select state, backend_type, query from pg_stat_activity where pid = pg_backend_pid();
-- WAL, recovery and xids
select pg_is_in_recovery(), pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn(), pg_last_xact_replay_timestamp();
select pg_promote();
select pg_wal_replay_pause();
select pg_wal_lsn_diff('1/0', '0/FFFFFFF0'), '0/20'::pg_lsn - '1/0', pg_walfile_name('1/2000000'), pg_walfile_name('1/2000001');
select pg_current_wal_flush_lsn() <= pg_current_wal_insert_lsn();
select pg_size_pretty(10239::bigint), pg_size_pretty(10240::bigint), pg_size_pretty(-123456789::bigint), pg_size_pretty(pg_wal_lsn_diff('100/0', '0/0'));
begin; select pg_current_xact_id_if_assigned() is null; select txid_current() as xid \gset
select txid_status(:xid), pg_xact_status(pg_current_xact_id()), txid_visible_in_snapshot(:xid, txid_current_snapshot());
select locktype, mode from pg_locks where transactionid::text = :'xid';
rollback; select txid_status(:xid), txid_status(2), txid_status(0);
select txid_current() as xid \gset
select txid_status(:xid), pg_snapshot_xmax(pg_current_snapshot())::text::bigint - :xid;
select pg_xact_status('99999999');
select current_database(), current_user, current_schema, current_schemas(true), version() like 'PostgreSQL 15.%';
-- Relations
\dt
create table orders (id serial primary key, code varchar(8) not null unique, price numeric(7, 2), at timestamp(3) with time zone, flag char(2));
create index on orders (price desc, at nulls first);
create table "Order Notes" (note text);
insert into orders (code) values ('a');
\dt
\dt ord*
\dt "Order Notes"
\dt public.*s
\dt other.*
\di
\ds
\d
\d orders
\d "Order Notes"
\d missing
select tablename, tableowner, hasindexes from pg_tables where schemaname = 'public' order by 1;
select indexdef from pg_indexes where tablename = 'orders' order by indexname;
select relname, relkind from pg_class where oid = 'public.ORDERS'::regclass;
select '"Order Notes"'::regclass, to_regclass('missing') is null, 99999::regclass, pg_relation_size('orders');
select 'missing'::text::regclass;
begin; lock table "Order Notes" in share mode;
select locktype, relation::regclass, mode, granted, pid = pg_backend_pid() from pg_locks where relation = '"Order Notes"'::regclass;
prepare transaction 'p1';
select gid, owner, database from pg_prepared_xacts;
select mode, pid from pg_locks where relation = '"Order Notes"'::regclass;
commit prepared 'p1';
-- The columns of the views
select * from pg_locks where false;
select * from pg_stat_activity where false;
select * from pg_stat_replication;
select * from pg_stat_wal_receiver;
select * from pg_stat_database_conflicts where datname = 'postgres';
select * from pg_settings where false;
