DROP ROUTINE pg_temp.has_value, pg_temp.require_row, pg_temp.require_empty,
  pg_temp.require_no_replica_triggers, pg_temp.require_constraints, pg_temp.advance_sequences;
DELETE FROM pg_temp.script_is_incomplete;
COMMIT;
