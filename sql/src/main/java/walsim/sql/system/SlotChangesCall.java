package walsim.sql.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.OutputPlugin;
import walsim.engine.type.Datum;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.protocol.MessageWriter;
import walsim.logical.publish.SlotRead;
import walsim.sql.executor.StatementContext;
import walsim.wal.Lsn;

/** One call of a {@link SlotChangesFunction} (pg_logical_slot_get_changes_guts). */
final class SlotChangesCall implements SlotRead {
  private static final int FIRST_OPTION_INDEX = 3;

  /** The limit on the memory of a result, and the estimate for a row without its data. */
  private static final long MAX_RESULT_BYTES = 128 << 20;

  private static final int ROW_OVERHEAD_BYTES = 200;

  private final SlotChangesFunction function;
  private final String slotName;
  private final long upperLsn;
  private final long maxRowCount;
  private final List<PluginOption> options = new ArrayList<>();
  private final MessageWriter writer = new MessageWriter();
  private final List<Datum[]> rows = new ArrayList<>();
  private long resultBytes;

  /** Null if the slot's plugin is pgoutput. */
  private @Nullable TestDecodingFormatter formatter;

  SlotChangesCall(SlotChangesFunction function, @Nullable Datum[] arguments) {
    this.function = function;
    this.slotName =
        SystemObjectFactory.toName(requireArgument(arguments[0], "slot name must not be null"));
    this.upperLsn = getLimit(arguments[1]);
    this.maxRowCount = getLimit(arguments[2]);
    for (int index = FIRST_OPTION_INDEX; index < arguments.length; index += 2) {
      String error = "array must not contain nulls";
      options.add(
          new PluginOption(
              SystemObjectFactory.toText(requireArgument(arguments[index], error)),
              SystemObjectFactory.toText(requireArgument(arguments[index + 1], error))));
    }
  }

  private static Datum requireArgument(@Nullable Datum argument, String message) {
    if (argument == null) {
      throw new SqlException(SqlState.NULL_VALUE_NOT_ALLOWED, message);
    }
    return argument;
  }

  /** NULL and zero mean no limit, and so does an LSN with its highest bit set. */
  private static long getLimit(@Nullable Datum argument) {
    return argument == null || argument.toLong() <= 0 ? Lsn.MAX : argument.toLong();
  }

  List<Datum[]> execute(StatementContext context) {
    if (function.isConfirming()) {
      context.listener().beforeSlotAdvance(slotName);
    }
    context
        .node()
        .getPublisher()
        .slotCommands()
        .readSlot(context.session().backend(), slotName, this);
    return rows;
  }

  @Override
  public List<String> start(OutputPlugin plugin) {
    if (plugin == OutputPlugin.TEST_DECODING) {
      formatter = new TestDecodingFormatter(options);
      return List.of();
    }
    List<String> publications = PgoutputOptions.parsePublications(options);
    if (!function.isBinary()) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "logical decoding output plugin \"pgoutput\" produces binary output, but function \"%s(name,pg_lsn,integer,text[])\" expects textual data"
              .formatted(function.label()));
    }
    return publications;
  }

  @Override
  public void accept(LogicalMessage message, long lsn, int xid) {
    if (formatter == null) {
      writer.getBuffer().clear();
      writer.write(message);
      addRow(lsn, xid, writer.getBuffer().toArray());
    } else {
      formatter.format(
          message, lsn, xid, (line, lineLsn) -> addRow(lineLsn, xid, line.getBytes(UTF_8)));
    }
  }

  private void addRow(long lsn, int xid, byte[] data) {
    resultBytes += ROW_OVERHEAD_BYTES + data.length;
    if (resultBytes > MAX_RESULT_BYTES) {
      throw new SqlException(
              SqlState.PROGRAM_LIMIT_EXCEEDED,
              "the changes of replication slot \"%s\" exceed the limit of %s MB for one call"
                  .formatted(slotName, MAX_RESULT_BYTES >> 20))
          .withHint("Pass upto_nchanges, or skip changes with pg_replication_slot_advance.");
    }
    rows.add(
        new Datum[] {
          Datum.ofLong(lsn, Long.BYTES), Datum.ofLong(xid, Integer.BYTES), Datum.of(data)
        });
  }

  @Override
  public long getUpperLsn() {
    return upperLsn;
  }

  @Override
  public boolean isComplete() {
    return rows.size() >= maxRowCount;
  }

  @Override
  public boolean isConfirming() {
    return function.isConfirming();
  }
}
