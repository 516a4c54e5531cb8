package walsim.engine.buffer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.error.SqlException;
import walsim.engine.page.Page;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.ThreadHandle;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.wal.ForkNumber;
import walsim.wal.PostgresVersion;
import walsim.wal.RelFileLocator;

class BufferPoolTest {
  private static final RelFileLocator TABLE = new RelFileLocator(1663, 5, 16384);
  private static final String FILE = "base/5/16384";
  private static final int CAPACITY = 4;

  private final NodeRuntime runtime = new LiveRuntime(0, _ -> {});
  private Disk disk;
  private BufferPool pool;
  private RelationFork fork;

  @BeforeEach
  @BeforeTry
  void openPool() {
    disk = new OverlayDisk(null);
    reopenPool();
  }

  @AfterEach
  @AfterTry
  void closeDisk() {
    disk.close();
  }

  private void reopenPool() {
    pool = new BufferPool(runtime, disk, PostgresVersion.NATIVE, CAPACITY);
    fork = pool.getFork(TABLE, ForkNumber.MAIN);
  }

  /**
   * Sets the page LSN, which represents the page's contents in these tests, and releases the page.
   */
  private static void setLsnAndRelease(Buffer buffer, long lsn) {
    buffer.page().setLsn(lsn);
    buffer.markDirty();
    buffer.unlockExclusiveAndUnpin();
  }

  private void appendPages(int pages) {
    for (int i = 0; i < pages; i++) {
      setLsnAndRelease(pool.extendFork(fork), 100 + pool.getBlockCount(fork) - 1);
    }
  }

  private long readPageLsn(int block) {
    Buffer buffer = pool.pinAndLockShared(fork, block);
    long lsn = buffer.page().lsn();
    buffer.unlockSharedAndUnpin();
    return lsn;
  }

  @Test
  void blockNumberPastTheLimitIsRejected() {
    for (int block : new int[] {Integer.MAX_VALUE, Integer.MIN_VALUE, -1}) {
      assertThatThrownBy(() -> pool.pinAndLockForOverwrite(fork, block))
          .hasMessageContaining("past walsim's limit");
      assertThatThrownBy(() -> pool.truncateFork(fork, block))
          .hasMessageContaining("past walsim's limit");
    }
    assertThat(pool.getBlockCount(fork)).isZero();
  }

  @Test
  void sparseForksAreTruncatedAndExtendedUpToTheLimit() {
    int last = Integer.MAX_VALUE - 1;
    for (int i = 0; i < 4; i++) {
      setLsnAndRelease(pool.pinAndLockForOverwrite(fork, last), 7);
      pool.truncateFork(fork, 0);
      assertThat(fork.getCachedBuffer(last)).isNull();
    }
    assertThatThrownBy(() -> pool.pinAndLockForOverwrite(fork, last))
        .hasMessageContaining("over 64 TB");
  }

  @Test
  void deferredEditsAreCompletedOnlyBeforeTheFirstEviction() {
    var cachedAtCompletion = new ArrayList<Long>();
    pool.enableDeferredEdits(() ->
        cachedAtCompletion.add(
            IntStream.range(0, CAPACITY).filter(i -> fork.getCachedBuffer(i) != null).count()));

    appendPages(3 * CAPACITY);

    assertThat(cachedAtCompletion).containsExactly((long) CAPACITY);
  }

  @Test
  void truncatedBlocksNoLongerCountAsEvicted() {
    List<Integer> blocks = List.of(1, 70_000, 70_001, 140_000);
    pool.enableDeferredEdits(() -> {});
    blocks.forEach(block -> setLsnAndRelease(pool.pinAndLockForOverwrite(fork, block), 7));
    appendPages(3 * CAPACITY);
    assertThat(blocks).allMatch(fork::wasEvicted);
    assertThat(fork.wasEvicted(0)).isFalse();

    pool.truncateFork(fork, 70_001);

    assertThat(blocks).filteredOn(fork::wasEvicted).containsExactly(1, 70_000);
  }

  @Property(seed = "1", tries = 30)
  void pagesMatchModelAcrossEvictionTruncationAndRestart(@ForAll long seed) {
    var random = new Random(seed);
    var model = new ArrayList<Long>();
    for (long lsn = 1; lsn <= 200; lsn++) {
      int block = random.nextInt(12);
      int choice = random.nextInt(30);
      if (choice == 0) {
        pool.dropRelation(TABLE);
        fork = pool.getFork(TABLE, ForkNumber.MAIN);
        model.clear();
      } else if (choice <= 2) {
        pool.truncateFork(fork, block);
        model.subList(Math.min(block, model.size()), model.size()).clear();
      } else if (choice <= 4) {
        pool.flush();
        reopenPool();
      } else if (choice <= 16) {
        setLsnAndRelease(
            block < model.size()
                ? pool.pinAndLockExclusive(fork, block)
                : pool.pinAndLockForOverwrite(fork, block),
            lsn);
        model.addAll(Collections.nCopies(Math.max(0, block + 1 - model.size()), 0L));
        model.set(block, lsn);
      } else if (block < model.size()) {
        assertThat(readPageLsn(block)).isEqualTo(model.get(block));
      }
      assertThat(pool.getBlockCount(fork)).isEqualTo(model.size());
    }
    assertThat(IntStream.range(0, model.size()).mapToObj(this::readPageLsn)).isEqualTo(model);
  }

  @Test
  void pinnedPageIsNotEvicted() {
    appendPages(1);
    Buffer pinned = pool.pin(fork, 0);
    appendPages(5 * CAPACITY);

    assertThat(pool.pinCached(fork, 0)).isSameAs(pinned);
    assertThat(pinned.page().lsn()).isEqualTo(100);
    assertThat(
            IntStream.range(0, pool.getBlockCount(fork))
                .filter(block -> pool.pinCached(fork, block) != null))
        .hasSize(CAPACITY);
  }

  /** BtreeSiblingLinkCheck takes no relation lock, so redo can drop the index that it reads. */
  @Test
  void pinnedPageOfADroppedRelationIsNotReused() {
    appendPages(1);
    Buffer pinned = pool.pin(fork, 0);
    pool.dropRelation(TABLE);
    fork = pool.getFork(TABLE, ForkNumber.MAIN);

    for (int i = 0; i < 5 * CAPACITY; i++) {
      Buffer buffer = pool.extendFork(fork);
      assertThat(buffer).isNotSameAs(pinned);
      buffer.unlockExclusiveAndUnpin();
    }
    assertThat(pinned.page().lsn()).isEqualTo(100);
  }

  @Test
  void pinThatRacesWithEvictionIsReleasedAndRetried() {
    var concurrentTasks = new ArrayDeque<Runnable>();
    pool =
        new BufferPool(createRuntimeWithAddHook(concurrentTasks), disk, PostgresVersion.NATIVE, 1);
    fork = pool.getFork(TABLE, ForkNumber.MAIN);
    appendPages(2);

    concurrentTasks.add(() -> readPageLsn(0));
    assertThat(readPageLsn(1)).isEqualTo(101);
    assertThat(readPageLsn(0)).isEqualTo(100);
  }

  /**
   * Creates a runtime whose shared longs run the next queued task, if any, before each addition.
   */
  private static NodeRuntime createRuntimeWithAddHook(Queue<Runnable> tasks) {
    return new LiveRuntime(0, _ -> {}) {
      @Override
      public SharedLong createSharedLong(long initial) {
        SharedLong delegate = super.createSharedLong(initial);
        return new SharedLong() {
          @Override
          public long peek() {
            return delegate.peek();
          }

          @Override
          public long get() {
            return delegate.get();
          }

          @Override
          public void set(long value) {
            delegate.set(value);
          }

          @Override
          public long add(long delta) {
            Optional.ofNullable(tasks.poll()).ifPresent(Runnable::run);
            return delegate.add(delta);
          }

          @Override
          public boolean compareAndSet(long expected, long value) {
            return delegate.compareAndSet(expected, value);
          }
        };
      }
    };
  }

  @Test
  void pinFailsWhileAllBuffersArePinned() {
    appendPages(CAPACITY + 1);
    List<Buffer> pins =
        IntStream.range(0, CAPACITY).mapToObj(block -> pool.pin(fork, block)).toList();
    assertThatThrownBy(() -> pool.pin(fork, CAPACITY))
        .isInstanceOf(SqlException.class)
        .hasMessage("no unpinned buffers available");

    pins.get(2).unpin();
    assertThat(readPageLsn(CAPACITY)).isEqualTo(100 + CAPACITY);
  }

  @Test
  void walIsFlushedBeforeEachDirtyPageAndCleanPagesAreNotWritten() {
    var awaited = new ArrayList<Long>();
    pool.setWalBarrier(lsn -> {
      var stored = new Page();
      disk.read(FILE, (lsn - 100) * Page.SIZE, stored.bytes());
      assertThat(stored.lsn()).isZero();
      awaited.add(lsn);
    });
    appendPages(CAPACITY + 2);
    assertThat(awaited).hasSize(2);

    pool.flush();
    pool.flush();
    assertThat(awaited).containsExactlyInAnyOrder(100L, 101L, 102L, 103L, 104L, 105L);
  }

  @Test
  void extensionZeroesARecycledBuffer() {
    appendPages(CAPACITY);
    assertThat(pool.extendFork(fork).page().bytes()).containsOnly(0);
  }

  @Test
  void blockPastTheEndIsAbsent() {
    appendPages(1);

    assertThat(pool.pinIfPresent(fork, 1)).isNull();
    assertThat(pool.pinIfPresent(fork, -1)).isNull();
    assertThatThrownBy(() -> pool.pin(fork, 1))
        .hasMessage("could not read block 1 in file \"base/5/16384\"");
  }

  @Test
  void relationContinuesInASecondFileAfterOneGigabyte() {
    setLsnAndRelease(pool.pinAndLockForOverwrite(fork, 131_073), 7);
    pool.flush();
    reopenPool();

    assertThat(Stream.of(FILE, FILE + ".1").map(disk::size))
        .containsExactly(1L << 30, 2L * Page.SIZE);
    assertThat(readPageLsn(131_073)).isEqualTo(7);
    pool.dropRelation(TABLE);
    assertThat(disk.list("base/5")).isEmpty();
  }

  @Test
  void cleanupLockRequiresTheOnlyPinAndBlocksContentLocks() {
    appendPages(1);
    Buffer buffer = pool.pin(fork, 0);
    Buffer readers = pool.pin(fork, 0);
    assertThat(buffer.tryCleanupLock()).isFalse();

    readers.unpin();
    assertThat(buffer.tryCleanupLock()).isTrue();
    assertThat(pool.pin(fork, 0).contentLock().tryLockExclusive()).isFalse();
  }

  @Test
  void lastOtherUnpinWakesTheWaiterForACleanupLock() throws InterruptedException {
    appendPages(1);
    Buffer buffer = pool.pin(fork, 0);
    Buffer readers = pool.pin(fork, 0);
    var waiter = new Thread(() -> buffer.awaitOnlyPin(NodeRuntime.NO_DEADLINE));
    waiter.start();
    while (waiter.getState() != Thread.State.TIMED_WAITING) {
      assertThat(waiter.isAlive()).isTrue();
      Thread.sleep(1);
    }

    readers.unpin();
    waiter.join();
    assertThat(buffer.tryCleanupLock()).isTrue();
  }

  @Test
  void concurrentWritersLoseNoUpdateToEvictionOrFlushing() {
    appendPages(10);
    Runnable increments =
        () -> {
          for (int i = 0; i < 1000; i++) {
            Buffer buffer = pool.pinAndLockExclusive(fork, i % 10);
            setLsnAndRelease(buffer, buffer.page().lsn() + 1);
          }
        };
    List<ThreadHandle> writers =
        List.of(runtime.spawn("a", increments), runtime.spawn("b", increments));
    for (int i = 0; i < 100; i++) {
      pool.flush();
    }
    writers.forEach(ThreadHandle::join);

    assertThat(IntStream.range(0, 10).mapToLong(block -> readPageLsn(block) - 100 - block))
        .containsOnly(200L);
  }
}
