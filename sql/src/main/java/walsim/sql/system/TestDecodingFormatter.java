package walsim.sql.system;

import static java.util.Objects.requireNonNull;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.engine.type.TypeCategory;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.protocol.TupleData;
import walsim.sql.QuotedNames;
import walsim.sql.Quoting;
import walsim.wal.Xids;

/** Formats the messages of one read of a slot as the plugin test_decoding does. */
final class TestDecodingFormatter {
  private static final Set<TypeCategory> UNQUOTED_CATEGORIES =
      EnumSet.of(TypeCategory.INTEGER, TypeCategory.FLOAT, TypeCategory.NUMERIC);

  private final Map<Integer, LogicalMessage.Relation> relations = new HashMap<>();
  private boolean includesXids = true;
  private boolean includesTimestamp;
  private boolean skipsEmptyTransactions;

  /** The LSN of the current transaction's BEGIN line. */
  private long beginLsn;

  private boolean hasWrittenBegin;

  TestDecodingFormatter(List<PluginOption> options) {
    for (PluginOption option : options) {
      switch (option.name()) {
        case "include-xids" -> includesXids = option.toBoolean();
        case "include-timestamp" -> includesTimestamp = option.toBoolean();
        case "skip-empty-xacts" -> skipsEmptyTransactions = option.toBoolean();
        case "force-binary", "only-local", "include-rewrites", "stream-changes" ->
            option.requireOff();
        default -> throw option.createUnknownError();
      }
    }
  }

  /** Passes the lines for {@code message}, if any, to {@code out} with their LSNs. */
  void format(LogicalMessage message, long lsn, int xid, ObjLongConsumer<String> out) {
    switch (message) {
      case LogicalMessage.Relation relation -> relations.put(relation.oid(), relation);
      case LogicalMessage.Begin _ -> beginTransaction(lsn, xid, out);
      case LogicalMessage.RowChange change -> {
        writeBegin(xid, out);
        out.accept(formatRowChange(change), lsn);
      }
      case LogicalMessage.Truncate truncate -> {
        writeBegin(xid, out);
        out.accept(formatTable(truncate.relation()) + "TRUNCATE: (no-flags)", lsn);
      }
      case LogicalMessage.Commit commit -> {
        if (hasWrittenBegin) {
          out.accept("COMMIT" + formatXid(" ", xid) + formatTime(commit.time()), lsn);
        }
      }
      case LogicalMessage.Prepared step -> {
        switch (step.step()) {
          case BEGIN_PREPARE -> beginTransaction(lsn, xid, out);
          case PREPARE -> {
            if (hasWrittenBegin) {
              out.accept(formatStep("PREPARE TRANSACTION", step.gid(), xid, step.time()), lsn);
            }
          }
          case COMMIT_PREPARED ->
              out.accept(formatStep("COMMIT PREPARED", step.gid(), xid, step.time()), lsn);
        }
      }
      case LogicalMessage.RollbackPrepared rollback ->
          out.accept(formatStep("ROLLBACK PREPARED", rollback.gid(), xid, rollback.time()), lsn);
      default -> throw new IllegalArgumentException("not a decoded message: " + message);
    }
  }

  private void beginTransaction(long lsn, int xid, ObjLongConsumer<String> out) {
    beginLsn = lsn;
    hasWrittenBegin = false;
    if (!skipsEmptyTransactions) {
      writeBegin(xid, out);
    }
  }

  private void writeBegin(int xid, ObjLongConsumer<String> out) {
    if (!hasWrittenBegin) {
      out.accept("BEGIN" + formatXid(" ", xid), beginLsn);
    }
    hasWrittenBegin = true;
  }

  private String formatStep(String command, String gid, int xid, long time) {
    return command + " " + Quoting.quoteLiteral(gid) + formatXid(", txid ", xid) + formatTime(time);
  }

  private String formatXid(String prefix, int xid) {
    return includesXids ? prefix + Xids.format(xid) : "";
  }

  private String formatTime(long time) {
    Datum timestamp = Datum.ofLong(time, Long.BYTES);
    return includesTimestamp
        ? " (at " + DataTypes.TIMESTAMPTZ.formatText(timestamp, TextFormat.DEFAULT) + ")"
        : "";
  }

  private String formatTable(int oid) {
    return "table public."
        + QuotedNames.formatName(requireNonNull(relations.get(oid)).name())
        + ": ";
  }

  private String formatRowChange(LogicalMessage.RowChange change) {
    var line = new StringBuilder(formatTable(change.relation()));
    line.append(change.operation().name()).append(':');
    List<LogicalMessage.RelationColumn> columns =
        requireNonNull(relations.get(change.relation())).columns();
    TupleData oldRow = change.oldRow();
    TupleData newRow = change.newRow();
    if (oldRow != null) {
      appendRow(line.append(newRow == null ? "" : " old-key:"), columns, oldRow, true);
    }
    if (newRow != null) {
      appendRow(line.append(oldRow == null ? "" : " new-tuple:"), columns, newRow, false);
    }
    return line.append(oldRow == null && newRow == null ? " (no-tuple-data)" : "").toString();
  }

  private static void appendRow(
      StringBuilder line,
      List<LogicalMessage.RelationColumn> columns,
      TupleData row,
      boolean skipsNulls) {
    List<@Nullable String> values = row.toValues();
    for (int index = 0; index < columns.size(); index++) {
      String value = values.get(index);
      if (value != null || !skipsNulls) {
        DataType type = requireNonNull(DataTypes.findBuiltIn(columns.get(index).typeOid()));
        line.append(' ').append(QuotedNames.formatName(columns.get(index).name()));
        line.append('[').append(type.name()).append("]:").append(formatLiteral(type, value));
      }
    }
  }

  private static String formatLiteral(DataType type, @Nullable String value) {
    if (value == null) {
      return "null";
    }
    if (type.oid() == DataTypes.BOOL.oid()) {
      return Boolean.toString(value.equals("t"));
    }
    return UNQUOTED_CATEGORIES.contains(type.category()) ? value : Quoting.quoteLiteral(value);
  }
}
