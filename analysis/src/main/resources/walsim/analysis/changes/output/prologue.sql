\set ON_ERROR_STOP on
\set ON_ERROR_ROLLBACK off
\set QUIET on
BEGIN;
SET LOCAL client_encoding = 'UTF8';
SET LOCAL standard_conforming_strings = on;
-- The session's schemas stay, since functions of constraints and indexes may depend on them.
SELECT pg_catalog.set_config('search_path', pg_catalog.array_to_string(
  ARRAY['pg_catalog', NULLIF(pg_catalog.current_setting('search_path'), ''), 'pg_temp'], ', '), true) \gset
SET LOCAL DateStyle = 'ISO, MDY';
SET LOCAL IntervalStyle = postgres;
SET LOCAL extra_float_digits = 3;
SET LOCAL array_nulls = on;
SET LOCAL xmloption = content;
SET LOCAL row_security = off;
SET LOCAL jit = off;

-- The duplicate fails any COMMIT before the end of this script, which deletes it.
SET LOCAL session_replication_role = origin;
CREATE TEMPORARY TABLE script_is_incomplete (id int UNIQUE DEFERRABLE INITIALLY DEFERRED) ON COMMIT DROP;
INSERT INTO pg_temp.script_is_incomplete VALUES (1), (1);

-- The changes include those that triggers and foreign keys made, so these must not run again.
SET LOCAL session_replication_role = replica;

-- Compares as text, because some types have no equality, and others equate 1.0 with 1.00.
CREATE FUNCTION pg_temp.has_value(anyelement, anyelement) RETURNS boolean LANGUAGE sql STABLE
  AS $$SELECT pg_catalog.format('%L', $1) COLLATE "C" = pg_catalog.format('%L', $2) COLLATE "C"$$;

CREATE PROCEDURE pg_temp.require_row(row_count bigint) LANGUAGE plpgsql
  SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF row_count <> 1 THEN
    RAISE 'the row of the previous statement is missing, or does not have the expected values';
  END IF;
END $$;

CREATE PROCEDURE pg_temp.require_empty(target regclass) LANGUAGE plpgsql
  SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  has_rows boolean;
BEGIN
  EXECUTE format('SELECT EXISTS (SELECT FROM ONLY %s)', target) INTO has_rows;
  IF has_rows THEN
    RAISE 'table % has rows that the original TRUNCATE did not remove', target;
  END IF;
END $$;

CREATE PROCEDURE pg_temp.require_no_replica_triggers(targets regclass[]) LANGUAGE plpgsql
  SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  enabled record;
BEGIN
  FOR enabled IN
    SELECT 'trigger' AS kind, tgname AS name, tgrelid::regclass AS target FROM pg_trigger
      WHERE tgrelid = ANY (targets) AND tgenabled IN ('A', 'R')
    UNION ALL SELECT 'rule', rulename, ev_class::regclass FROM pg_rewrite
      WHERE ev_class = ANY (targets) AND ev_enabled IN ('A', 'R')
  LOOP
    RAISE '% % of table % is enabled ALWAYS or for REPLICA, and would make changes of its own',
      enabled.kind, quote_ident(enabled.name), enabled.target
      USING HINT = 'Disable it while this script runs.';
  END LOOP;
END $$;

-- Checks the constraints that PostgreSQL enforces with triggers: foreign keys and deferrable keys.
CREATE PROCEDURE pg_temp.require_constraints(targets regclass[]) LANGUAGE plpgsql
  SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  rule record;
  is_violated boolean;
BEGIN
  FOR rule IN
    WITH related AS (
      SELECT target::oid FROM unnest(targets) target
      UNION SELECT pg_partition_ancestors(target)::oid FROM unnest(targets) target)
    SELECT conname, contype, conrelid::regclass AS source, confrelid::regclass AS referenced,
      (SELECT CASE relkind WHEN 'p' THEN '' ELSE 'ONLY' END FROM pg_class WHERE oid = conrelid) AS source_scope,
      (SELECT CASE relkind WHEN 'p' THEN '' ELSE 'ONLY' END FROM pg_class WHERE oid = confrelid) AS referenced_scope,
      string_agg(format('s.%I', s.attname), ', ') AS key_columns,
      string_agg(format('r.%I OPERATOR(%s.%s) s.%I', coalesce(r.attname, ''), o.oprnamespace::regnamespace, o.oprname, s.attname)
        || CASE WHEN r.attcollation <> 0 THEN ' COLLATE ' || r.attcollation::regcollation ELSE '' END, ' AND ') AS join_condition
    FROM pg_constraint c
      CROSS JOIN unnest(conkey, confkey, conpfeqop) AS k (source_number, referenced_number, operator_oid)
      JOIN pg_attribute s ON (s.attrelid, s.attnum) = (conrelid, source_number)
      LEFT JOIN pg_attribute r ON (r.attrelid, r.attnum) = (confrelid, referenced_number)
      LEFT JOIN pg_operator o ON o.oid = operator_oid
    WHERE (conrelid IN (TABLE related) OR confrelid IN (TABLE related))
      AND (contype = 'f' OR contype IN ('p', 'u') AND condeferrable)
      AND convalidated AND conparentid = 0 AND to_jsonb(c) ->> 'conperiod' IS DISTINCT FROM 'true'
    GROUP BY conname, contype, conrelid, confrelid
  LOOP
    EXECUTE format('SELECT EXISTS (SELECT FROM %s %s s WHERE num_nulls(%s) = 0 %s)',
      rule.source_scope, rule.source, rule.key_columns,
      CASE rule.contype
        WHEN 'f' THEN format('AND NOT EXISTS (SELECT FROM %s %s r WHERE %s)', rule.referenced_scope, rule.referenced, rule.join_condition)
        ELSE format('GROUP BY %s HAVING count(*) > 1', rule.key_columns)
      END) INTO is_violated;
    IF is_violated THEN
      RAISE 'the changes would violate constraint % of table %', quote_ident(rule.conname), rule.source
        USING HINT = 'Include the related tables and transactions in the script.';
    END IF;
  END LOOP;
END $$;

-- Advances each sequence that a column owns or has as its default past the values that the changes brought back.
CREATE PROCEDURE pg_temp.advance_sequences(targets regclass[]) LANGUAGE plpgsql
  SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  owned record;
BEGIN
  FOR owned IN
    SELECT seqrelid::regclass AS sequence, attrelid::regclass AS target, attname, seqincrement, seqmin, seqmax
    FROM pg_sequence
      JOIN (
        SELECT objid, refobjid, refobjsubid FROM pg_depend
          WHERE (classid, refclassid) = ('pg_class'::regclass, 'pg_class'::regclass)
        UNION SELECT refobjid, adrelid, adnum FROM pg_depend JOIN pg_attrdef ON objid = pg_attrdef.oid
          WHERE (classid, refclassid) = ('pg_attrdef'::regclass, 'pg_class'::regclass)
            AND pg_get_expr(adbin, adrelid) = format('nextval(%L::regclass)', refobjid::regclass)
      ) AS link (sequence_oid, table_oid, column_number) ON sequence_oid = seqrelid
      JOIN pg_attribute ON (attrelid, attnum) = (table_oid, column_number)
    WHERE NOT seqcycle AND atttypid IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype)
      AND (attrelid = ANY (targets)
        OR attrelid IN (SELECT pg_partition_ancestors(target) FROM unnest(targets) target))
  LOOP
    EXECUTE format(
      'SELECT setval($1, used) FROM (SELECT %1$s(%2$I) AS used FROM %3$s WHERE %2$I BETWEEN $2 AND $3) t, %4$s s'
        ' WHERE used %5$s s.last_value OR (used = s.last_value AND NOT s.is_called)',
      CASE WHEN owned.seqincrement > 0 THEN 'max' ELSE 'min' END, owned.attname, owned.target,
      owned.sequence, CASE WHEN owned.seqincrement > 0 THEN '>' ELSE '<' END)
      USING owned.sequence, owned.seqmin, owned.seqmax;
  END LOOP;
END $$;

