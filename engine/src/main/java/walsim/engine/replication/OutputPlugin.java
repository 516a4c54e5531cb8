package walsim.engine.replication;

import java.util.Locale;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** The format in which a logical slot yields changes. Slot files store the ordinal. */
public enum OutputPlugin {
  /** The binary messages of logical replication, for the tables of some publications. */
  PGOUTPUT,
  /** One line of text for each change, for every table. */
  TEST_DECODING;

  public static OutputPlugin ofLabel(String label) {
    for (OutputPlugin plugin : values()) {
      if (plugin.label().equals(label)) {
        return plugin;
      }
    }
    throw new SqlException(
            SqlState.FEATURE_NOT_SUPPORTED, "output plugin \"" + label + "\" is not supported")
        .withHint("Use pgoutput or test_decoding.");
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
