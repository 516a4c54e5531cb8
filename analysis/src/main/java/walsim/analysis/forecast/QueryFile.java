package walsim.analysis.forecast;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;

/** Reads the CSV of {@code --queries}. */
public final class QueryFile {
  private static final int MAX_QUERIES = 10_000;

  /** The value of the column {@code tables} for a query that reads no table. */
  private static final String NO_TABLE = "-";

  /** The value of the column {@code tables} for a query that reads every table, as pg_dump does. */
  private static final String ALL_TABLES = "*";

  private final Map<CsvTable.Row, Query> unresolvedQueries = new LinkedHashMap<>();

  /**
   * Validates all columns except databases and tables, which {@link #resolveNames} validates after
   * the WAL is read.
   *
   * @param zone the zone of start times without an offset
   */
  public QueryFile(Path file, @Nullable ZoneId zone) {
    List<CsvTable.Row> rows =
        CsvTable.read(
            file,
            List.of("name", "database", "duration"),
            List.of("start", "every", "tables"),
            CsvTable.WhitespaceMode.PADDING);
    if (rows.isEmpty() || rows.size() > MAX_QUERIES) {
      throw new InputException(
          file + " must have from 1 to " + MAX_QUERIES + " queries, and has " + rows.size());
    }
    var usedNames = new HashSet<String>();
    for (CsvTable.Row row : rows) {
      if (!usedNames.add(row.requireCell("name"))) {
        throw row.createInputError("an earlier query is named \"" + row.get("name") + "\" too");
      }
      Long start =
          row.get("start").isEmpty() ? null : TimeParser.parseTimestamp(row, "start", zone);
      long periodNanos = row.get("every").isEmpty() ? 0 : TimeParser.parseDuration(row, "every");
      unresolvedQueries.put(
          row,
          new Query(
              row.get("name"),
              0,
              TimeParser.parseDuration(row, "duration"),
              start,
              periodNanos,
              null));
    }
  }

  public List<Query> resolveNames(RelationNames names) {
    var lookup = new NameLookup(names);
    var queries = new ArrayList<Query>();
    unresolvedQueries.forEach((row, query) -> {
      int database = lookup.findDatabase(row, row.requireVerbatim("database"));
      List<String> tables = lookup.splitTables(database, row.getVerbatim("tables"));
      Map<Integer, TriState> locks =
          tables.isEmpty() ? null : collectLocks(row, database, query.startTime(), tables, lookup);
      queries.add(
          new Query(
              query.name(),
              database,
              query.durationNanos(),
              query.startTime(),
              query.periodNanos(),
              locks));
    });
    return queries;
  }

  private static Map<Integer, TriState> collectLocks(
      CsvTable.Row row,
      int database,
      @Nullable Long startTime,
      List<String> tables,
      NameLookup lookup) {
    var locks = new HashMap<Integer, TriState>();
    for (String table : tables) {
      Map<Integer, TriState> tableLocks =
          switch (CsvTable.normalizeCell(table)) {
            case NO_TABLE -> Map.of();
            case ALL_TABLES -> lookup.findAllRelations(database, startTime);
            default -> lookup.findLockedRelations(row, database, table);
          };
      tableLocks.forEach((relation, locked) -> locks.merge(relation, locked, TriState::or));
    }
    return locks;
  }
}
