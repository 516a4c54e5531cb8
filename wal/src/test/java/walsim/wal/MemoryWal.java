package walsim.wal;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import org.assertj.core.api.AbstractThrowableAssert;
import org.jspecify.annotations.Nullable;
import walsim.wal.record.Checkpoint;

/** In-memory WAL that is built record by record, and that stores the LSNs of each record. */
public final class MemoryWal implements ReadableWal {
  public static final long SYSTEM_ID = 7_000_000_000_000_000_001L;

  /** A record's LSN range and a hash of its bytes. */
  public record Entry(long lsn, long endLsn, int digest) {}

  private final WalLayout layout;
  private final List<WalBatch> batches = new ArrayList<>();
  private final List<Entry> entries = new ArrayList<>();
  private TimelineHistory history = TimelineHistory.FIRST;
  private long position;
  private long previous;

  /** Begins a segment with a shutdown checkpoint that links back to {@code previous}. */
  public MemoryWal(WalLayout layout, long segment, long previous) {
    this.layout = layout;
    this.position = layout.getSegmentStartLsn(segment);
    this.previous = previous;
    append(List.of(new Checkpoint(position + 40, 1, 1, 1000, 16384, 1000, 0, 0).toRecord(true)));
  }

  public static WalRecord decodeRecord(byte[] record) {
    return new WalRecord().decode(record, 0, Lsn.NONE, Lsn.NONE);
  }

  public static byte[] generateRandomBytes(int length, long seed) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  public static AbstractThrowableAssert<?, ?> assertInputError(Runnable action) {
    return assertThatThrownBy(action::run).isInstanceOf(InputException.class);
  }

  /** Reads the entries of the given WAL from {@code lsn} onward. */
  public static List<Entry> readEntries(ReadableWal wal, long lsn) {
    var found = new ArrayList<Entry>();
    wal.scan(
        lsn,
        record ->
            found.add(
                new Entry(
                    record.lsn(),
                    record.endLsn(),
                    Bytes.computeCrc(record.bytes(), record.offset(), record.length()))));
    return found;
  }

  /** Appends one batch, with one record for each main data size in {@code sizes}. */
  public WalBatch appendRecords(int... sizes) {
    return append(
        Arrays.stream(sizes)
            .mapToObj(size ->
                new RecordBuilder(
                    RecordType.NEXT_OID,
                    new ByteWriter().writeBytes(generateRandomBytes(size, position + size))))
            .toList());
  }

  /** Appends one record, of at least 300 bytes, that ends exactly at {@code lsn}. */
  public void appendRecordEndingAt(long lsn) {
    int length = 0;
    for (long at = position; at < lsn; at += 8) {
      length +=
          WalLayout.getOffsetInPage(at)
                  < layout.getPageHeaderSize(at - WalLayout.getOffsetInPage(at))
              ? 0
              : 8;
    }
    // Subtract the fixed header and the five-byte header of long main data.
    appendRecords(length - 29);
  }

  public WalBatch append(List<RecordBuilder> records) {
    var out = new ByteWriter();
    long start = position;
    for (RecordBuilder builder : records) {
      byte[] record = builder.encode();
      RecordHeader.setPreviousLsnAndCrc(record, 0, previous, new CRC32C());
      previous = layout.getRecordStartLsn(position);
      position = layout.getRecordEndLsn(previous, record.length);
      entries.add(new Entry(previous, position, Bytes.computeCrc(record, 0, record.length)));
      out.writeBytes(record).align();
    }
    var batch = new WalBatch(history.timeline(), start, position, out.toArray(), 0, out.length());
    batches.add(batch);
    return batch;
  }

  /** Starts a new timeline at the current end LSN. */
  public void forkTimeline() {
    history = history.forkAt(position);
  }

  public long endLsn() {
    return position;
  }

  public List<WalBatch> batches() {
    return List.copyOf(batches);
  }

  public List<Entry> entries() {
    return List.copyOf(entries);
  }

  public List<Entry> getEntriesFrom(long lsn) {
    return entries.stream().filter(entry -> entry.lsn >= lsn).toList();
  }

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public long systemId() {
    return SYSTEM_ID;
  }

  @Override
  public WalLayout layout() {
    return layout;
  }

  @Override
  public TimelineHistory history() {
    return history;
  }

  @Override
  public WalSource read(long lsn) {
    var rest =
        batches.stream()
            .map(batch -> batch.sliceFrom(lsn, layout))
            .filter(batch -> batch.length() > 0)
            .iterator();
    return new WalSource() {
      @Override
      public @Nullable WalBatch poll() {
        return rest.hasNext() ? rest.next() : null;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void close() {}
}
