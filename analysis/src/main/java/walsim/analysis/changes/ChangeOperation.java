package walsim.analysis.changes;

import java.util.Locale;

/** What a change does to the rows of a table. */
public enum ChangeOperation {
  INSERT,
  UPDATE,
  DELETE,
  TRUNCATE,
  DROP;

  private final String label = name().toLowerCase(Locale.ROOT);

  /** The name in output, such as {@code insert}. */
  public String label() {
    return label;
  }
}
