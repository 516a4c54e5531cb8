-- Bulk changes, index maintenance and DDL.
call add_orders(5001, 9000);
update orders set status = 'paid' where id % 3 = 0;
delete from orders where id between 2000 and 5000;
vacuum orders;
alter table orders add column priority int default 1;
create table scratch as select generate_series(1, 100) id;
truncate scratch;
drop table scratch;
call add_orders(2000, 3000);
