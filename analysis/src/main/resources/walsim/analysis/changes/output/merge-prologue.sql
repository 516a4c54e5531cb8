-- Skips a change whose row is not as the original transaction found it, or whose key is taken.
CREATE PROCEDURE pg_temp.try_change(statement text) LANGUAGE plpgsql AS $$
DECLARE
  changed_count bigint;
BEGIN
  EXECUTE statement;
  GET DIAGNOSTICS changed_count = ROW_COUNT;
  IF changed_count = 0 THEN
    RAISE WARNING 'conflict, skipped: the row is missing or has other values' USING DETAIL = statement;
  END IF;
EXCEPTION WHEN unique_violation OR exclusion_violation THEN
  RAISE WARNING 'conflict, skipped: %', SQLERRM USING DETAIL = statement;
END $$;

