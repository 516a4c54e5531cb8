package walsim.analysis.dump;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import walsim.wal.InputException;

/** The values of {@code dump --by}. */
public enum Grouping {
  RELATION,
  TRANSACTION,
  MINUTE;

  public static Grouping parse(String text) {
    for (Grouping grouping : values()) {
      if (grouping.label().equalsIgnoreCase(text.strip())) {
        return grouping;
      }
    }
    throw new InputException("--by takes relation, transaction or minute, not \"" + text + "\"");
  }

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
