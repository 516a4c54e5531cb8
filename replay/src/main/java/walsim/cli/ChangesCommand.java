package walsim.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.commons.cli.Option;
import walsim.analysis.changes.ChangeReader;
import walsim.analysis.changes.DecodedTransaction;
import walsim.analysis.changes.SchemaChange;
import walsim.analysis.changes.TransactionSummary;
import walsim.analysis.changes.output.PipelinedListingWriter;
import walsim.analysis.changes.output.ScriptWriter;
import walsim.engine.settings.Unit;
import walsim.report.text.TransactionSummaryText;
import walsim.report.text.WalExtentText;
import walsim.server.output.Json;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.Xids;
import walsim.wal.time.TimeValue;

/** {@code walsim changes}. */
final class ChangesCommand implements Command {
  private static final int FIRST_NORMAL_XID = 3;

  @Override
  public String synopsis() {
    return "WAL --base DIR [OPTIONS]";
  }

  @Override
  public String summary() {
    return "List committed row changes with old and new values, or write a script that undoes them.";
  }

  @Override
  public List<Option> options() {
    var options =
        new ArrayList<>(
            List.of(
                WalOptions.createBaseOption(),
                Command.createOption("d", "database", "NAME", "Only this database's changes."),
                Command.createOption(
                    "table",
                    "[SCHEMA.]NAME",
                    "Only this table and its partitions; may be repeated."),
                Command.createOption("x", "xid", "XID", "Only this transaction's changes."),
                Command.createFlag(
                    "summary", "Print one line for each transaction, with its tables and counts."),
                Command.createOption(
                    "format",
                    "text|sql|undo",
                    "A listing (default), or a psql script that repeats or reverses the changes."),
                Command.createFlag(
                    "dropped-rows",
                    "With --format undo, insert the rows of dropped tables; create those first."),
                WalOptions.createFromOption()));
    options.addAll(WalOptions.listTargetOptions());
    options.add(FollowOption.createOption());
    return options;
  }

  @Override
  public int run(Arguments arguments, Console console) {
    var options = new WalOptions(arguments);
    String format = parseFormat(arguments);
    int xid = parseXid(arguments);
    try (ReadableWal wal = FollowOption.openWal(arguments, console, false)) {
      Path base = options.selectBaseForRange(wal, console);
      if (base == null) {
        throw new InputException(
            "changes needs --base DIR, which has the catalog and the old rows");
      }
      long fromLsn = options.findFromLsn(wal);
      var request =
          new ChangeReader.Request(
              base,
              arguments.has("from") && fromLsn == Lsn.NONE ? wal.readStartLsn() : fromLsn,
              options.getTarget(),
              arguments.getString("database"),
              arguments.getValues("table"),
              xid,
              options.getOutputZone());
      // On a terminal, the progress bar would be drawn between the lines of the output.
      ReadableWal input =
          Boolean.getBoolean("walsim.outputTerminal") || arguments.has("follow")
              ? wal
              : ProgressReportingWal.of(wal, console);
      ChangeReader.Result result =
          !format.equals("text")
              ? writeScript(input, request, arguments, console)
              : arguments.has("summary")
                  ? writeSummaries(input, request, arguments, console)
                  : writeListing(input, request, arguments, console);
      logWarnings(result, console);
    }
    return Main.OK;
  }

  private static String parseFormat(Arguments arguments) {
    String format = Objects.requireNonNullElse(arguments.getString("format"), "text");
    if (!List.of("text", "sql", "undo").contains(format)) {
      throw new InputException(
          "invalid value for --format: \"" + format + "\" is not text, sql or undo");
    }
    for (String option : List.of("summary", "json", "follow")) {
      if (arguments.has(option) && !format.equals("text")) {
        throw new InputException("--format " + format + " cannot be combined with --" + option);
      }
    }
    if (arguments.has("dropped-rows") && !format.equals("undo")) {
      throw new InputException("--dropped-rows needs --format undo");
    }
    return format;
  }

  private static int parseXid(Arguments arguments) {
    String xid = arguments.getString("xid");
    return xid == null ? Xids.NONE : (int) Unit.XID.parse(xid, FIRST_NORMAL_XID, "--xid");
  }

  private static ChangeReader.Result writeScript(
      ReadableWal wal, ChangeReader.Request request, Arguments arguments, Console console) {
    ScriptWriter.Mode mode =
        "sql".equals(arguments.getString("format"))
            ? ScriptWriter.Mode.REDO
            : arguments.has("dropped-rows")
                ? ScriptWriter.Mode.UNDO_WITH_DROPPED_ROWS
                : ScriptWriter.Mode.UNDO;
    try (var script = new ScriptWriter(mode, request.zone())) {
      ChangeReader.Result result = ChangeReader.read(wal, request, script::addTransaction);
      script.writeScript(console.getOutputStream());
      return result;
    }
  }

  private static ChangeReader.Result writeListing(
      ReadableWal wal, ChangeReader.Request request, Arguments arguments, Console console) {
    try (PipelinedListingWriter writer =
        arguments.has("json")
            ? PipelinedListingWriter.createJsonWriter(console.getOutputStream(), request.zone())
            : PipelinedListingWriter.createTextWriter(console.getOutputStream(), request.zone())) {
      var listener =
          new ChangeReader.Listener() {
            @Override
            public void onTransaction(DecodedTransaction transaction) {
              writer.onTransaction(transaction);
              logSchemaChanges(transaction, request, console);
            }

            @Override
            public void onIdle() {
              writer.onIdle();
            }
          };
      return ChangeReader.read(wal, request, listener);
    }
  }

  private static ChangeReader.Result writeSummaries(
      ReadableWal wal, ChangeReader.Request request, Arguments arguments, Console console) {
    Integer timeline =
        arguments.has("timeline") ? arguments.getInt("timeline", 0, 1, Integer.MAX_VALUE) : null;
    boolean isJson = arguments.has("json");
    var out = new BufferedOutputStream(console.getOutputStream());
    var listener =
        new ChangeReader.Listener() {
          @Override
          public void onTransaction(DecodedTransaction transaction) {
            TransactionSummary summary =
                TransactionSummary.of(transaction, request.zone(), timeline);
            logSchemaChanges(transaction, request, console);
            if (summary != null) {
              String line =
                  isJson ? Json.formatLine(summary) : TransactionSummaryText.format(summary);
              FileIo.run(() -> out.write((line + "\n").getBytes(UTF_8)));
            }
          }

          @Override
          public void onIdle() {
            FileIo.run(out::flush);
          }
        };
    try {
      return ChangeReader.read(wal, request, listener);
    } finally {
      listener.onIdle();
    }
  }

  /** DDL such as DROP COLUMN loses data without a row change, so a listing must show it too. */
  private static void logSchemaChanges(
      DecodedTransaction transaction, ChangeReader.Request request, Console console) {
    for (SchemaChange change : transaction.listSchemaChanges()) {
      if (!change.isCreation()) {
        var time = new TimeValue(transaction.outcome().timestamp(), request.zone());
        console.log(transaction.describe() + " of " + time + " " + change.description());
      }
    }
  }

  /** Standard output contains only changes. */
  private static void logWarnings(ChangeReader.Result result, Console console) {
    if (result.skippedCommitCount() > 0) {
      console.log(
          "changes start at "
              + Lsn.format(result.consistentLsn())
              + ", where the base is consistent; "
              + result.skippedCommitCount()
              + " earlier commits, made during the backup, are part of the base");
    }
    if (result.wal().hasWarnings()) {
      WalExtentText.format(result.wal()).lines().forEach(console::log);
    }
  }
}
