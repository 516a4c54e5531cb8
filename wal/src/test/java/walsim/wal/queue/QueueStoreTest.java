package walsim.wal.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static walsim.wal.MemoryWal.assertInputError;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.MemoryWal;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;

class QueueStoreTest extends QueueFixture {
  @Test
  void readsFromEveryRecordAcrossWriterRestarts() {
    storeBatches(Lsn.NONE, wal.batches());
    for (int owner = 0; owner < 3; owner++) {
      storeBatches(
          wal.endLsn(),
          List.of(
              wal.appendRecords(0, 9000), wal.appendRecords(owner), wal.appendRecords(100_000, 7)));
    }

    assertThat(listQueueFiles()).hasSize(4);
    try (ReadOnlyQueueWal readOnlyWal = ReadOnlyQueueWal.open(directory)) {
      assertThat(readOnlyWal.systemId()).isEqualTo(MemoryWal.SYSTEM_ID);
      assertThat(readOnlyWal.verify(Lsn.NONE)).isEqualTo(wal.endLsn());
      for (MemoryWal.Entry entry : wal.entries()) {
        for (long lsn : List.of(entry.lsn(), entry.lsn() + 1, entry.endLsn())) {
          assertThat(MemoryWal.readEntries(readOnlyWal, lsn)).isEqualTo(wal.getEntriesFrom(lsn));
        }
      }
    }
  }

  @Test
  void timelineCanEndWithinABatch() {
    wal.appendRecords(10, 20, 30);
    storeBatches(Lsn.NONE, wal.batches());
    long forkLsn = wal.entries().get(2).endLsn();

    try (QueueStore store = openStore(wal.endLsn())) {
      store.switchTimeline(TimelineHistory.FIRST.forkAt(forkLsn, 3));
      assertThat(store.flushedLsn()).isEqualTo(forkLsn);
    }

    assertThat(readEntries(Lsn.NONE)).isEqualTo(wal.entries().subList(0, 3));
  }

  @Test
  void truncationRemovesLaterFilesAndTimelines() {
    storeBatches(Lsn.NONE, wal.batches());
    storeBatches(wal.endLsn(), List.of(wal.appendRecords(10, 20), wal.appendRecords(30, 40)));
    try (QueueStore store = openStore(wal.endLsn())) {
      wal.forkTimeline();
      store.switchTimeline(wal.history());
      store.append(wal.appendRecords(50));
      store.force();
    }
    long endLsn = wal.entries().get(3).endLsn();

    try (QueueStore store =
        QueueStore.openTruncated(directory, endLsn, TimelineHistory.FIRST, false)) {
      assertThat(store.history()).isEqualTo(TimelineHistory.FIRST);
      assertThat(store.flushedLsn()).isEqualTo(endLsn);
    }

    assertThat(readEntries(Lsn.NONE)).isEqualTo(wal.entries().subList(0, 4));
  }

  @Test
  void readerSeesFlushedAndSentLsnsAdvanceSeparately() {
    try (QueueStore store = openStore(Lsn.NONE)) {
      store.append(wal.batches().get(0));
      try (ReadOnlyQueueWal follower = ReadOnlyQueueWal.open(directory)) {
        assertThat(follower.flushedLsn()).isEqualTo(Lsn.NONE);
        store.force();
        assertThat(follower.flushedLsn()).isEqualTo(wal.endLsn());
        assertThat(follower.sentLsn()).isEqualTo(Lsn.NONE);
        store.publishSent(wal.endLsn());
        assertThat(follower.sentLsn()).isEqualTo(wal.endLsn());
      }
    }
  }

  @Test
  void publishingUnflushedWalFailsAnAssertion() {
    try (QueueStore store = openStore(Lsn.NONE)) {
      store.append(wal.batches().get(0));
      assertThatThrownBy(() -> store.publishSent(wal.endLsn()))
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining("exceeds flushed LSN 0/0");
    }
  }

  @Test
  void readerTailsAcrossARestartAndAPromotion() {
    storeBatches(Lsn.NONE, wal.batches());
    try (ReadOnlyQueueWal follower = ReadOnlyQueueWal.open(directory);
        WalSource source = follower.read(wal.endLsn())) {
      assertThat(source.poll()).isNull();
      try (QueueStore store = openStore(wal.endLsn())) {
        wal.forkTimeline();
        store.switchTimeline(wal.history());
        store.append(wal.appendRecords(10));
        store.force();
      }

      assertThat(source.poll())
          .extracting(WalBatch::timeline, WalBatch::endLsn)
          .containsExactly(2, wal.endLsn());
      assertThat(source.poll()).isNull();
    }
  }

  @Test
  void batchesPastTheSwitchPointAreSkipped() {
    var abandoned = new MemoryWal(WalLayout.DEFAULT, 1, Lsn.NONE);
    long fork = abandoned.endLsn();
    storeBatches(Lsn.NONE, abandoned.batches());
    storeBatches(fork, List.of(abandoned.appendRecords(500), abandoned.appendRecords(500)));
    wal.forkTimeline();
    try (QueueStore store = openStore(abandoned.endLsn())) {
      store.switchTimeline(wal.history());
      assertThat(List.of(store.flushedLsn(), store.sentLsn())).containsOnly(fork);
      store.append(wal.appendRecords(10, 2000));
      store.force();
    }

    assertThat(readEntries(Lsn.NONE)).isEqualTo(wal.entries());
    assertThat(readEntries(fork)).isEqualTo(wal.getEntriesFrom(fork));
  }

  @Test
  void readingChangesNoFile() throws IOException {
    storeBatches(Lsn.NONE, wal.batches());
    Map<Path, Integer> before = computeFileDigests();

    assertThat(readEntries(Lsn.NONE)).hasSize(1);
    assertThat(computeFileDigests()).isEqualTo(before);
  }

  /** Hashes the first megabyte of each file, which covers one small batch. */
  private Map<Path, Integer> computeFileDigests() throws IOException {
    var digests = new TreeMap<Path, Integer>();
    for (Path file : FileIo.listDirectory(directory)) {
      try (InputStream in = Files.newInputStream(file)) {
        digests.put(file, Arrays.hashCode(in.readNBytes(1 << 20)));
      }
    }
    return digests;
  }

  @Test
  void batchAboveSizeLimitIsRejectedAndBatchBelowIsStored() {
    try (QueueStore store = openStore(Lsn.NONE)) {
      store.append(wal.batches().get(0));
      assertInputError(() ->
              store.append(new WalBatch(1, wal.endLsn(), Lsn.MAX, new byte[16 << 20], 0, 16 << 20)))
          .hasMessageEndingWith("the limit is 16 MB");
      store.append(wal.appendRecords((16 << 20) - 112));
      store.force();
    }

    assertThat(readEntries(Lsn.NONE)).isEqualTo(wal.entries());
  }

  @Test
  void removeBeforeKeepsTheFileOfTheLsnAndOpenReadersContinue() {
    storeBatches(Lsn.NONE, wal.batches());
    var starts = new ArrayList<Long>();
    for (int owner = 0; owner < 3; owner++) {
      starts.add(wal.endLsn());
      storeBatches(wal.endLsn(), List.of(wal.appendRecords(100), wal.appendRecords(200)));
    }
    try (ReadOnlyQueueWal follower = ReadOnlyQueueWal.open(directory);
        QueueStore store = openStore(wal.endLsn())) {
      long first = follower.readStartLsn();
      assertThat(store.removeBefore(starts.get(0) - 1)).isEqualTo(first);
      assertThat(store.removeBefore(starts.get(2) - 1)).isEqualTo(starts.get(1));

      assertThat(listQueueFiles()).hasSize(2);
      assertThat(MemoryWal.readEntries(follower, Lsn.NONE))
          .isEqualTo(wal.getEntriesFrom(starts.get(1)));
      assertThat(readEntries(starts.get(2))).isEqualTo(wal.getEntriesFrom(starts.get(2)));
      assertInputError(() -> readEntries(starts.get(0))).hasMessageContaining("lacks WAL");
    }
  }
}
