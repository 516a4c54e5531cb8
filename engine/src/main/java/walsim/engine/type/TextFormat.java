package walsim.engine.type;

import java.time.ZoneId;
import java.time.ZoneOffset;
import walsim.wal.PostgresVersion;

/**
 * The settings on which text input and output depend. The others are fixed: DateStyle ISO, MDY;
 * IntervalStyle postgres; bytea_output hex; extra_float_digits 1; client_encoding UTF8.
 */
public record TextFormat(
    ZoneId timeZone, DatabaseEncoding encoding, PostgresVersion version, ObjectNames objectNames) {
  /** UTC, UTF8 and the version that walsim writes. */
  public static final TextFormat DEFAULT =
      new TextFormat(ZoneOffset.UTC, DatabaseEncoding.UTF8, PostgresVersion.NATIVE);

  public TextFormat(ZoneId timeZone, DatabaseEncoding encoding, PostgresVersion version) {
    this(timeZone, encoding, version, ObjectNames.NONE);
  }

  boolean hasRule(TextRule rule) {
    return rule.appliesTo(version);
  }
}
