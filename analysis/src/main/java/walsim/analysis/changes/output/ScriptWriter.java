package walsim.analysis.changes.output;

import java.io.OutputStream;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangeOperation;
import walsim.analysis.changes.ChangeVisitor;
import walsim.analysis.changes.ChangedTable;
import walsim.analysis.changes.DecodedTransaction;
import walsim.analysis.changes.RemovedRows;
import walsim.analysis.changes.SchemaChange;
import walsim.cluster.catalog.Database;
import walsim.engine.tuple.TupleDecoder;
import walsim.server.output.TerminalEscaper;
import walsim.sql.QuotedNames;
import walsim.wal.ByteTextBuilder;
import walsim.wal.InputException;
import walsim.wal.time.TimeValue;

/**
 * Builds a psql script that repeats or reverses the transactions of one database. The script runs
 * in one transaction, and fails if a row is not as expected. Statements are spooled until {@link
 * #writeScript}, so a refusal comes before any output. After a refusal the script is unusable.
 */
public final class ScriptWriter implements AutoCloseable {
  private final Mode mode;
  private final ZoneId zone;
  private final SpooledScript script = new SpooledScript();
  private final ByteTextBuilder text = new ByteTextBuilder();
  private long transactionCount;
  private long omittedCount;

  /** What the script does. */
  public enum Mode {
    /** Repeats the changes, in their order. */
    REDO,
    /** Reverses the changes, last first. */
    UNDO,
    /** Like {@link #UNDO}, and inserts the rows of dropped tables, which must exist again. */
    UNDO_WITH_DROPPED_ROWS,
    /**
     * Like {@link #REDO}, for a database that has changed since. It skips a row that is not as
     * expected with a warning, and has comments in place of truncates and DDL.
     */
    MERGE;

    boolean isForward() {
      return this == REDO || this == MERGE;
    }
  }

  /** Decides which changes are written as comments instead of statements. */
  public interface ConflictDetector {
    /**
     * Returns the comment that says why the change must not be applied, or null. It is called once
     * for each change, in order.
     */
    @Nullable String findConflict(
        ChangedTable table, @Nullable TupleDecoder oldRow, @Nullable TupleDecoder newRow);
  }

  /** {@code zone} is for the times in comments. */
  public ScriptWriter(Mode mode, ZoneId zone) {
    this.mode = mode;
    this.zone = zone;
  }

  /** Adds a transaction without conflicts. */
  public void addTransaction(DecodedTransaction transaction) {
    addTransaction(transaction, null);
  }

  /**
   * Adds a transaction. They must be added in commit order.
   *
   * @throws InputException if it is of a second database, or has DDL or a value that a script
   *     cannot express
   */
  public void addTransaction(DecodedTransaction transaction, @Nullable ConflictDetector conflicts) {
    List<SchemaChange> schemaChanges = transaction.listSchemaChanges();
    if (mode == Mode.MERGE) {
      schemaChanges.forEach(change -> addOmission(transaction, change.description()));
    } else if (!schemaChanges.isEmpty()) {
      throw createDdlError(transaction, schemaChanges.getFirst().description(), "");
    }
    var visitor = new TransactionVisitor(transaction, conflicts);
    transaction.forEachChange(visitor);
    if (visitor.hasChanges && !mode.isForward()) {
      visitor.addHeading();
    }
  }

  private void addOmission(DecodedTransaction transaction, String action) {
    omittedCount++;
    addComment("NOT REPEATED: " + transaction.describe() + " " + action);
  }

  /** The number of truncates, drops and schema changes that {@link Mode#MERGE} has only named. */
  public long omittedCount() {
    return omittedCount;
  }

  /** Adds a comment line. Any text is safe. */
  private void addComment(String comment) {
    script.addLines(startText().appendUtf8(formatComment(comment)));
  }

  private static String formatComment(String comment) {
    return "-- " + TerminalEscaper.escapeText(comment) + "\n";
  }

  private ByteTextBuilder startText() {
    text.truncate(0);
    return text;
  }

  private static InputException createDdlError(
      DecodedTransaction transaction, String action, String otherRemedy) {
    return new InputException(
        transaction.describe()
            + " "
            + action
            + ", which a script cannot express; exclude it with --from, --until, --xid or --table"
            + otherRemedy);
  }

  private final class TransactionVisitor implements ChangeVisitor {
    private final DecodedTransaction transaction;
    private final @Nullable ConflictDetector conflicts;
    private boolean hasChanges;

    TransactionVisitor(DecodedTransaction transaction, @Nullable ConflictDetector conflicts) {
      this.transaction = transaction;
      this.conflicts = conflicts;
    }

    void addHeading() {
      transactionCount++;
      addComment(
          (mode.isForward() ? "Repeats " : "Reverses ")
              + transaction.describe()
              + " of "
              + new TimeValue(transaction.outcome().timestamp(), zone));
    }

    private void beginChange() {
      if (!hasChanges && mode.isForward()) {
        addHeading();
      }
      hasChanges = true;
    }

    @Override
    public void visitRow(
        ChangedTable table,
        ChangeOperation operation,
        @Nullable TupleDecoder oldRow,
        @Nullable TupleDecoder newRow) {
      beginChange();
      String conflict = conflicts == null ? null : conflicts.findConflict(table, oldRow, newRow);
      if (mode.isForward()) {
        addStatement(table, oldRow, newRow, conflict);
      } else {
        addStatement(table, newRow, oldRow, conflict);
      }
    }

    @Override
    public void visitRemoval(ChangedTable table, ChangeOperation operation, RemovedRows rows) {
      if (mode == Mode.MERGE) {
        addOmission(transaction, operation.label() + "s table " + table.qualifiedName());
        return;
      }
      if (operation == ChangeOperation.DROP && mode != Mode.UNDO_WITH_DROPPED_ROWS) {
        throw createDdlError(
            transaction,
            "drops table " + table.qualifiedName(),
            mode == Mode.UNDO ? ", or create the table again and add --dropped-rows" : "");
      }
      beginChange();
      rows.forEachRow(row -> visitRow(table, ChangeOperation.DELETE, row, null));
      if (mode == Mode.REDO) {
        String name = script.getTable(table).statements.formatNameLiteral();
        script.addLines(startText().appendUtf8("CALL pg_temp.require_empty(" + name + ");\n"));
      }
    }
  }

  private void addStatement(
      ChangedTable table,
      @Nullable TupleDecoder before,
      @Nullable TupleDecoder after,
      @Nullable String conflict) {
    SpooledScript.Table target = script.getTable(table);
    TableStatements statements = script.getStatements(table);
    if (before == null && conflict == null && mode != Mode.MERGE) {
      statements.appendValues(Objects.requireNonNull(after), startText());
      script.addInsertedRow(target, text);
      return;
    }
    statements.appendStatement(before, after, startText());
    if (conflict != null) {
      String commented = text.append(";\n").toString().replaceAll("(?md)^", "-- ");
      startText().appendUtf8(formatComment(conflict) + commented);
    } else if (mode == Mode.MERGE) {
      String statement = text.toString();
      startText().appendUtf8("CALL pg_temp.try_change(" + quoteWithDollars(statement) + ");\n");
    } else {
      text.append(";\nCALL pg_temp.require_row(:ROW_COUNT);\n");
    }
    target.lookupCount += conflict == null && before != null ? 1 : 0;
    script.addLines(text);
  }

  /**
   * Uses a tag that {@code statement} does not contain. A statement never ends in a part of one.
   */
  private static String quoteWithDollars(String statement) {
    String tag = "$$";
    for (int number = 1; statement.contains(tag); number++) {
      tag = "$sql" + number + "_" + Integer.toHexString(statement.hashCode()) + "$";
    }
    return tag + statement + tag;
  }

  /** Writes the whole script, with COMMIT as its last line. */
  public void writeScript(OutputStream stream) {
    script.writeText(mode, formatTitle(), stream);
  }

  private String formatTitle() {
    Database database = script.database();
    return formatComment(
        database == null
            ? "There are no changes."
            : (mode.isForward() ? "Repeats " : "Reverses ")
                + transactionCount
                + (transactionCount == 1 ? " transaction" : " transactions")
                + " of database "
                + QuotedNames.formatName(database.name()));
  }

  @Override
  public void close() {
    script.close();
  }
}
