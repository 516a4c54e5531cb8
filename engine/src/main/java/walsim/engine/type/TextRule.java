package walsim.engine.type;

import walsim.wal.PostgresVersion;

/** The differences between PostgreSQL's versions in the text of values. */
enum TextRule {
  /** A "char" above 127 is an octal escape. */
  OCTAL_CHAR,
  /**
   * Interval input rounds a fraction of a year to months. Before, the result depends on other
   * fields.
   */
  ROUNDED_YEAR_FRACTION,
  /** Integer and numeric input accepts 0x, 0o, 0b and underscores. */
  NON_DECIMAL_INPUT,
  /** The extreme intervals are infinities. */
  INFINITE_INTERVALS,
  /** The low half of a pg_lsn has eight digits. */
  PADDED_LSN;

  boolean appliesTo(PostgresVersion version) {
    return switch (version) {
      case V14 -> false;
      case V15 -> this == OCTAL_CHAR || this == ROUNDED_YEAR_FRACTION;
      case V16 -> this != INFINITE_INTERVALS && this != PADDED_LSN;
      case V17, V18 -> this != PADDED_LSN;
      case V19 -> true;
    };
  }
}
