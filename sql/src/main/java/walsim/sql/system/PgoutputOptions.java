package walsim.sql.system;

import java.util.List;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.settings.SlotNames;

/** Validates the options of pgoutput (parse_output_parameters). */
final class PgoutputOptions {
  private static final List<String> PROTOCOL_VERSIONS = List.of("1", "2", "3", "4");

  private PgoutputOptions() {}

  /** Returns the publications that {@code options} name. */
  static List<String> parsePublications(List<PluginOption> options) {
    List<String> publications = List.of();
    boolean hasVersion = false;
    for (PluginOption option : options) {
      switch (option.name()) {
        case "proto_version" -> {
          if (!PROTOCOL_VERSIONS.contains(option.value())) {
            throw new SqlException(
                SqlState.FEATURE_NOT_SUPPORTED,
                "client sent proto_version=%s but server only supports protocols 1 to 4"
                    .formatted(option.value()));
          }
          hasVersion = true;
        }
        case "publication_names" -> publications = SlotNames.parseList(option.value());
        // Nothing in walsim's WAL is a logical message, and the slot decides on two-phase decoding.
        case "messages", "two_phase" -> option.toBoolean();
        case "binary", "streaming" -> option.requireOff();
        default -> throw option.createUnknownError();
      }
    }
    if (!hasVersion || publications.isEmpty()) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE,
          "option \"" + (hasVersion ? "publication_names" : "proto_version") + "\" missing");
    }
    return publications;
  }
}
