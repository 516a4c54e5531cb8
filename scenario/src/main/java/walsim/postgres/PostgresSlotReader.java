package walsim.postgres;

import java.util.HexFormat;
import java.util.stream.Collectors;
import walsim.logical.protocol.MessageReader;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.scenario.SlotRows;
import walsim.sql.Quoting;

/**
 * Executes a {@code changes} step over the wire protocol, and decodes it with {@link
 * MessageReader}.
 */
public final class PostgresSlotReader {
  private static final String BYTEA_PREFIX = "\\x";

  private PostgresSlotReader() {}

  /** Returns the publications of {@code step} as pgoutput's option publication_names. */
  public static String formatPublicationNames(Action.Changes step) {
    return step.publications().stream()
        .map(Quoting::quoteIdentifier)
        .collect(Collectors.joining(","));
  }

  public static Outcome readChanges(SessionNode node, Action.Changes step) {
    try (var connection =
        new SimpleQueryConnection(node.getSocketPath(), SimpleQueryConnection.DRIVER_NAME)) {
      String names =
          step.publications().isEmpty()
              ? connection.queryValue(DriverSql.ALL_PUBLICATIONS.format())
              : formatPublicationNames(step);
      Outcome.Result result =
          connection.execute(
              DriverSql.SLOT_CHANGES.format(
                  Quoting.quoteLiteral(step.slot()), Quoting.quoteLiteral(names)));
      return SlotRows.of(
          result.rows().stream()
              .flatMap(row ->
                  MessageReader.read(
                      HexFormat.of().parseHex(row.get(0).substring(BYTEA_PREFIX.length())))
                      .stream())
              .toList());
    }
  }
}
