package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;
import walsim.analysis.replay.WalOpener;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordCursor;
import walsim.wal.RecordKind;
import walsim.wal.WalBatch;
import walsim.wal.WalRecord;
import walsim.wal.WalSource;
import walsim.wal.segment.SegmentFiles;

/**
 * A record with a valid CRC and corrupt contents gives an input error or a result, never an
 * internal error or a hang.
 */
class CorruptedWalTest {
  private static final Map<Integer, IntactWal> ORIGINALS = new HashMap<>();

  private record RecordPosition(int batch, int at, int length) {}

  /** A recording in memory, and where its records of each kind are. */
  private record IntactWal(
      ReadableWal wal, List<WalBatch> batches, List<List<RecordPosition>> byKind) {
    static IntactWal of(int version) {
      ReadableWal wal =
          WalOpener.open(
              List.of(new RecordedWalFixture(version).getWalDirectory()),
              SegmentFiles.LATEST_TIMELINE);
      var batches = new ArrayList<WalBatch>();
      var places = new LinkedHashMap<RecordKind, List<RecordPosition>>();
      var cursor = new RecordCursor(wal);
      try (WalSource source = wal.read(Lsn.NONE)) {
        for (WalBatch batch = source.poll(); batch != null; batch = source.poll()) {
          cursor.open(batch);
          for (WalRecord record = cursor.next(); record != null; record = cursor.next()) {
            places
                .computeIfAbsent(record.kind(), _ -> new ArrayList<>())
                .add(new RecordPosition(batches.size(), record.offset(), record.length()));
          }
          batches.add(copyOf(batch));
        }
      }
      return new IntactWal(wal, batches, List.copyOf(places.values()));
    }
  }

  private static WalBatch copyOf(WalBatch batch) {
    return new WalBatch(
        batch.timeline(),
        batch.startLsn(),
        batch.endLsn(),
        batch.bytes().clone(),
        batch.offset(),
        batch.length());
  }

  @Property(tries = 100, seed = "1", shrinking = ShrinkingMode.OFF)
  void everyCommandSucceedsOrReportsAnInputError(@ForAll long seed) {
    Statistics.collect(corruptAndRun(seed));
    Statistics.coverage(counts -> counts.check("refused").percentage(share -> share > 10));
  }

  /** Returns the outcome of the replay command. */
  static String corruptAndRun(long seed) {
    var random = new SplittableRandom(seed);
    IntactWal original = ORIGINALS.computeIfAbsent(random.nextInt(14, 20), IntactWal::of);
    List<RecordPosition> kind = original.byKind.get(random.nextInt(original.byKind.size()));
    RecordPosition position = kind.get(random.nextInt(kind.size()));
    var batches =
        new ArrayList<>(
            original.batches.subList(0, Math.min(original.batches.size(), position.batch + 2)));
    WalBatch corruptedBatch = copyOf(batches.get(position.batch));
    batches.set(position.batch, corruptedBatch);
    corruptRecord(corruptedBatch.bytes(), position, random);
    var wal = new InMemoryWal(original.wal, batches);
    runCommand(WalCommand.CONFLICTS, wal);
    runCommand(WalCommand.DUMP, new InMemoryWal(original.wal, List.of(corruptedBatch)));
    return runCommand(WalCommand.REPLAY, wal);
  }

  /**
   * Prefers the two ends of a record, which hold its headers and main data. The record length is
   * left alone, because the reader has validated it.
   */
  private static void corruptRecord(byte[] bytes, RecordPosition position, RandomGenerator random) {
    for (int changes = random.nextInt(1, 4); changes > 0; changes--) {
      int reach =
          random.nextInt(
              Math.min(position.length - Integer.BYTES, random.nextBoolean() ? 24 : 100));
      int at =
          position.at
              + (random.nextBoolean() ? Integer.BYTES + reach : position.length - 1 - reach);
      bytes[at] =
          (byte)
              List.of(0, 0x7F, 0x80, 0xFF, bytes[at] + 1, random.nextInt())
                  .get(random.nextInt(6))
                  .intValue();
    }
  }

  private static String runCommand(WalCommand command, ReadableWal wal) {
    try {
      command.run(wal);
      return "answered";
    } catch (InputException inputError) {
      assertThat(inputError).hasMessageContainingAll(InMemoryWal.NAME, "0/");
      return "refused";
    }
  }
}
