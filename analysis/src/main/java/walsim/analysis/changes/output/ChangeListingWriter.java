package walsim.analysis.changes.output;

import java.io.OutputStream;
import java.time.ZoneId;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangeVisitor;
import walsim.analysis.changes.TransactionOutcome;
import walsim.wal.ByteTextBuilder;
import walsim.wal.FileIo;
import walsim.wal.time.TimeValue;

/** Writes one line for each change. Closing it writes the complete lines that it has buffered. */
abstract sealed class ChangeListingWriter implements ChangeVisitor, AutoCloseable
    permits JsonChangeWriter, TextChangeWriter {
  private static final int MICROS_PER_SECOND = 1_000_000;
  private static final int MICROS_DIGITS = 6;

  final ByteTextBuilder out = new ByteTextBuilder();
  private final OutputStream stream;
  private final ZoneId zone;
  private final Function<TimeValue, String> timeFormatter;

  /** The start of each line of the current transaction; empty until its first change. */
  private final ByteTextBuilder linePrefix = new ByteTextBuilder();

  private @Nullable TransactionOutcome outcome;
  private int completeLength;
  private long cachedSecond = Long.MIN_VALUE;
  private String textBeforeMicros = "";
  private String textAfterMicros = "";

  ChangeListingWriter(OutputStream stream, ZoneId zone, Function<TimeValue, String> timeFormatter) {
    this.timeFormatter = timeFormatter;
    this.stream = stream;
    this.zone = zone;
  }

  abstract void appendTransaction(TransactionOutcome commit, ByteTextBuilder text);

  /** Appends a commit time. Only its microseconds are formatted while the second is the same. */
  final void appendTime(long timestamp, ByteTextBuilder text) {
    long second = Math.floorDiv(timestamp, MICROS_PER_SECOND);
    if (second != cachedSecond) {
      String time = timeFormatter.apply(new TimeValue(timestamp, zone));
      int fractionStart = time.indexOf('.') + 1;
      textBeforeMicros = time.substring(0, fractionStart);
      textAfterMicros = time.substring(fractionStart + MICROS_DIGITS);
      cachedSecond = second;
    }
    text.append(textBeforeMicros)
        .appendPadded(Math.floorMod(timestamp, MICROS_PER_SECOND), MICROS_DIGITS, '0')
        .append(textAfterMicros);
  }

  /** Selects the transaction of the following changes. */
  @SuppressWarnings("ReferenceEquality") // Each transaction has one instance.
  final void setTransaction(TransactionOutcome commit) {
    if (commit != outcome) {
      outcome = commit;
      linePrefix.truncate(0);
    }
  }

  final void beginLine() {
    if (linePrefix.length() == 0 && outcome != null) {
      appendTransaction(outcome, linePrefix);
    }
    out.appendBytes(linePrefix.array(), 0, linePrefix.length());
  }

  final void appendBytes(byte[] text) {
    out.appendBytes(text, 0, text.length);
  }

  final void endLine() {
    completeLength = out.append('\n').length();
    if (completeLength >= ByteTextBuilder.FLUSH_SIZE) {
      writeCompleteLines();
    }
  }

  private void writeCompleteLines() {
    out.truncate(completeLength);
    completeLength = 0;
    out.drainTo(stream);
  }

  final void flushCompleteLines() {
    writeCompleteLines();
    FileIo.run(stream::flush);
  }

  @Override
  public final void close() {
    if (completeLength > 0) {
      flushCompleteLines();
    }
  }
}
