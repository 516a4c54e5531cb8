package walsim.analysis.divergence;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangedTable;
import walsim.analysis.changes.DecodedTransaction;
import walsim.analysis.changes.output.ScriptWriter;
import walsim.analysis.divergence.DivergenceResult.Outcome;
import walsim.analysis.divergence.DivergenceResult.PreparedTransaction;
import walsim.cluster.catalog.Database;
import walsim.engine.tuple.TupleDecoder;
import walsim.server.output.TerminalEscaper;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;

/**
 * Builds the psql script that repeats the lost changes on the new primary: first the ends of
 * prepared transactions, then one transaction for each database.
 *
 * <p>It takes the lost transactions twice: {@link #inspectTransaction} before {@link
 * #markConflicts}, and {@link #addTransaction} after it.
 */
final class MergeScript implements AutoCloseable {
  /** Connects by a name that the server supplies, so that no name is ever parsed by psql. */
  private static final String CONNECT =
      """
      SELECT 'dbname=' || chr(39) || replace(replace(%s, chr(92), chr(92) || chr(92)), chr(39), chr(92) || chr(39))
        || chr(39) AS conninfo \\gset
      \\connect -reuse-previous=on :"conninfo"
      """;

  private final ZoneId zone;
  private final ConflictSet conflicts = new ConflictSet();
  private final Map<Integer, String> unreadableReasonsByXid = new HashMap<>();
  private final Map<Database, ScriptWriter> writers = new LinkedHashMap<>();
  private final StringBuilder omissions = new StringBuilder();
  private @Nullable String uncheckedReason;
  private long rowCount;
  private long conflictCount;
  private long omittedCount;

  MergeScript(ZoneId zone) {
    this.zone = zone;
  }

  /** Notes the rows of a lost transaction, and whether all their values can be read. */
  void inspectTransaction(DecodedTransaction transaction) {
    try {
      transaction.forEachChange(conflicts.createLostVisitor(transaction));
    } catch (InputException e) {
      unreadableReasonsByXid.put(
          transaction.outcome().xid(),
          Objects.requireNonNullElse(
              transaction.incompleteReason(), String.valueOf(e.getMessage())));
    }
  }

  /**
   * Marks the rows that the new primary has changed too. A failure is no error, since each
   * statement checks its row when it runs.
   *
   * @param newWal null if it no longer reaches back to the fork
   * @param committedOnBoth prepared transactions whose changes both primaries have
   */
  void markConflicts(
      TransactionReader reader, @Nullable ReadableWal newWal, Set<Integer> committedOnBoth) {
    if (newWal == null) {
      uncheckedReason = "the new primary's WAL no longer reaches back to the fork";
      return;
    }
    try {
      reader.readTransactions(
          newWal,
          outcome -> !committedOnBoth.contains(outcome.xid()),
          transaction -> {
            if (transaction.isComplete()) {
              transaction.forEachChange(conflicts.createSuccessorVisitor());
            } else {
              uncheckedReason =
                  "the changes of the new primary's "
                      + transaction.describe()
                      + " are not all known";
            }
          });
    } catch (InputException e) {
      uncheckedReason = e.getMessage();
    }
  }

  /**
   * @param database null for a transaction that changed no table
   * @param catalogChanges see {@link CatalogChanges}
   */
  void addTransaction(
      DecodedTransaction transaction, @Nullable Database database, List<String> catalogChanges) {
    String unreadableReason = unreadableReasonsByXid.get(transaction.outcome().xid());
    catalogChanges.forEach(change -> addOmission(transaction.describe() + " " + change));
    if (unreadableReason != null) {
      addOmission(transaction.describe() + ": " + unreadableReason);
    } else if (database != null) {
      writers
          .computeIfAbsent(database, _ -> new ScriptWriter(ScriptWriter.Mode.MERGE, zone))
          .addTransaction(
              transaction,
              transaction.outcome().isCommitted()
                  ? this::findConflict
                  : (_, _, _) -> "NOT COMMITTED: this transaction was only prepared");
    }
  }

  private void addOmission(String text) {
    omittedCount++;
    omissions.append("-- NOT REPEATED: ").append(TerminalEscaper.escapeText(text)).append('\n');
  }

  private @Nullable String findConflict(
      ChangedTable table, @Nullable TupleDecoder oldRow, @Nullable TupleDecoder newRow) {
    String reason = conflicts.testAndMark(table, oldRow, newRow);
    if (reason != null) {
      conflictCount++;
      return "CONFLICT: " + reason;
    }
    rowCount++;
    return null;
  }

  /** Replaces {@code file} with the whole script, which only its owner can read. */
  DivergenceResult.Script writeFile(Path file, List<PreparedTransaction> prepared) {
    Path directory = Objects.requireNonNull(file.toAbsolutePath().getParent());
    Path temporary = FileIo.call(() -> Files.createTempFile(directory, ".walsim", ".sql"));
    try {
      FileIo.run(
          file,
          () -> {
            try (var out = new BufferedOutputStream(Files.newOutputStream(temporary))) {
              writeScript(prepared, out);
            }
            Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
          });
    } finally {
      FileIo.run(() -> Files.deleteIfExists(temporary));
    }
    for (ScriptWriter writer : writers.values()) {
      omittedCount += writer.omittedCount();
    }
    return new DivergenceResult.Script(
        file.toString(), rowCount, conflictCount, omittedCount, uncheckedReason);
  }

  private void writeScript(List<PreparedTransaction> prepared, OutputStream out) {
    var text =
        new StringBuilder(
            "-- The work that a failover lost. Run it with psql, as a superuser, on the new primary.\n");
    text.append(omissions).append("\\set ON_ERROR_STOP on\n\\set QUIET on\n");
    if (writers.size() > 1) {
      text.append("\n-- Fails before any change if a database is missing\n");
      writers.keySet().forEach(database -> text.append(formatConnection(database)));
    }
    for (PreparedTransaction transaction : prepared) {
      if (transaction.mayBePrepared()) {
        text.append(formatPreparedEnd(transaction));
      }
    }
    writeText(text.toString(), out);
    writers.forEach((database, writer) -> {
      writeText("\n" + formatConnection(database), out);
      writer.writeScript(out);
    });
  }

  /** The OID finds a database that was renamed, and the name one that was created again. */
  private static String formatConnection(Database database) {
    String name =
        "coalesce((SELECT datname::text FROM pg_database WHERE oid = %s), convert_from(decode('%s', 'hex'), 'UTF8'))"
            .formatted(
                Integer.toUnsignedString(database.oid()),
                HexFormat.of().formatHex(database.name().getBytes(UTF_8)));
    return CONNECT.formatted(name);
  }

  /** Does nothing if the transaction has been finished since. */
  private static String formatPreparedEnd(PreparedTransaction transaction) {
    String command = transaction.oldOutcome() == Outcome.COMMITTED ? "COMMIT" : "ROLLBACK";
    String source = "FROM pg_prepared_xacts WHERE transaction = '" + transaction.xid() + "'";
    return "\n-- Finishes prepared transaction %d as the old primary did\n"
            .formatted(transaction.xid())
        + CONNECT.formatted("coalesce((SELECT database " + source + "), current_database())")
        + "SELECT format('%s PREPARED %%L', gid) %s \\gexec\n".formatted(command, source);
  }

  private static void writeText(String text, OutputStream out) {
    FileIo.run(() -> out.write(text.getBytes(UTF_8)));
  }

  @Override
  public void close() {
    writers.values().forEach(ScriptWriter::close);
  }
}
