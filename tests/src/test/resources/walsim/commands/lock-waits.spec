# Lock waits that end by a grant, a timeout, a cancellation and a deadlock. The markers in the
# permutations fix the order of the output, so that it does not depend on timing.
setup
{
  create table stock (item text primary key, amount int);
  create table audit ();
  insert into stock values ('bolt', 10), ('nut', 20);
}
teardown { drop table stock, audit; }

session holder
setup { set client_min_messages = error; set deadlock_timeout = '1h'; begin; }
step update_bolt { update stock set amount = amount + 1 where item = 'bolt'; }
step lock_audit { lock table audit; }
step list_waits { select locktype, mode from pg_locks where not granted; }
step cancel_waiter { select pg_cancel_backend(pid) from pg_stat_activity where wait_event_type = 'Lock'; }
step commit_holder { commit; }
teardown { rollback; }

session waiter
setup { begin; }
step double_bolt { update stock set amount = amount * 2 where item = 'bolt' returning amount; }
step share_audit { lock table audit in share mode; }
step limit_locks { set local lock_timeout = '1ms'; }
step check_early { set local deadlock_timeout = '1ms'; }
step rollback_waiter { rollback; }

permutation update_bolt double_bolt list_waits commit_holder rollback_waiter
permutation lock_audit limit_locks share_audit(*) rollback_waiter
permutation lock_audit share_audit(cancel_waiter) cancel_waiter rollback_waiter
permutation update_bolt share_audit lock_audit(double_bolt) check_early double_bolt(*) rollback_waiter commit_holder
