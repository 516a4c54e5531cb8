package walsim.engine.type;

/**
 * The groups of types that an executor treats alike. A domain has the category of its base type.
 */
public enum TypeCategory {
  BOOLEAN,
  /** smallint, integer and bigint: see {@link Datum#toLong}. */
  INTEGER,
  /** real and double precision: see {@link Datum#toDouble}. */
  FLOAT,
  /** See {@link NumericValue}. */
  NUMERIC,
  /** text, varchar, character and name, which are the collatable base types. */
  STRING,
  /** date, timestamp and timestamptz. */
  DATETIME,
  /** See {@link IntervalValue}. */
  INTERVAL,
  ENUM,
  ARRAY,
  COMPOSITE,
  OTHER
}
