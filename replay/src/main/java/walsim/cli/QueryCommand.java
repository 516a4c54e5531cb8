package walsim.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.cli.Option;
import walsim.analysis.query.CsvResultWriter;
import walsim.analysis.query.JsonResultWriter;
import walsim.analysis.query.RecordedQuery;
import walsim.engine.error.SqlException;
import walsim.server.output.TerminalEscaper;
import walsim.sql.SelectParser;
import walsim.sql.query.RowSource;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;

/** {@code walsim query}. */
final class QueryCommand implements Command {
  private static final String DEFAULT_DATABASE = "postgres";

  @Override
  public String synopsis() {
    return "WAL --base DIR -d DATABASE -c SQL [OPTIONS]";
  }

  @Override
  public String summary() {
    return "Run a SELECT on one table as of an LSN or a time, and print it as psql --csv does.";
  }

  @Override
  public List<Option> options() {
    var options = new ArrayList<Option>();
    options.add(WalOptions.createBaseOption());
    options.add(
        Command.createOption(
            "d", "database", "NAME", "The database (default: " + DEFAULT_DATABASE + ")."));
    options.add(Command.createOption("c", "command", "SQL", "The SELECT statement."));
    options.addAll(WalOptions.listTargetOptions());
    options.add(Command.createFlag("explain", "Print the scans instead of the rows."));
    return options;
  }

  @Override
  public int run(Arguments arguments, Console console) {
    var options = new WalOptions(arguments);
    String sql = arguments.getString("command");
    if (sql == null || options.getBaseDirectory() == null) {
      throw new InputException("query needs --base DIR, and a statement with -c SQL");
    }
    // The JVM puts this character in place of each byte that the locale's encoding lacks.
    if (sql.indexOf('\uFFFD') >= 0) {
      throw new InputException(
          "the statement has bytes that are invalid in the locale's encoding; set LC_ALL=C.UTF-8,"
              + " or write such characters as in E'\\u00E9'");
    }
    try {
      var request =
          new RecordedQuery.Request(
              requireNonNullElse(arguments.getString("database"), DEFAULT_DATABASE),
              SelectParser.parse(sql),
              options.getOutputZone());
      try (ReadableWal wal = options.openWal()) {
        Path base = requireNonNull(options.selectBase(wal, console));
        try (var query =
            RecordedQuery.open(
                ProgressReportingWal.of(wal, console), base, options.getTarget(), request)) {
          return arguments.has("explain")
              ? printScans(query, arguments, console)
              : printRows(query, arguments, console);
        }
      }
    } catch (SqlException e) {
      throw new InputException(e.describe(), e);
    }
  }

  /** The result of {@code --explain}. */
  record Plan(List<String> scans) {}

  private static int printScans(RecordedQuery query, Arguments arguments, Console console) {
    return console.printResult(
        arguments,
        new Plan(query.describeScans()),
        plan ->
            String.join(
                "",
                plan.scans().stream()
                    .map(scan -> TerminalEscaper.escapeText(scan) + "\n")
                    .toList()));
  }

  private static int printRows(RecordedQuery query, Arguments arguments, Console console) {
    // This clears the progress line.
    console.print("");
    long markedCount;
    try (RowSource rows = query.openRows()) {
      markedCount =
          arguments.has("json")
              ? new JsonResultWriter(console.getOutputStream())
                  .writeResult(query.listColumns(), rows, query.getTextFormat())
              : new CsvResultWriter(
                      console.getOutputStream(), Boolean.getBoolean("walsim.outputTerminal"))
                  .writeResult(query.listColumns(), rows, query.getTextFormat());
    }
    if (markedCount > 0) {
      console.log(
          "values shown as <type \\x...> bytes, since their type or encoding is unknown: "
              + markedCount);
    }
    return Main.OK;
  }
}
