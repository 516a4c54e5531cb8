package walsim.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.catalog.Catalog;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockOwner;
import walsim.engine.lock.LockTag;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.scan.BtreeReader;
import walsim.engine.settings.Settings;
import walsim.engine.xact.Proc;
import walsim.wal.ForkNumber;

/** Misuses the engine's shared state, and expects the assertion that guards it to fail. */
class InvariantAssertionsTest {
  private final NodeRuntime runtime = new LiveRuntime(0, _ -> {});
  private final Engine engine = Engine.create(runtime, Settings.DEFAULTS, new OverlayDisk(null));
  private final BufferPool pool = engine.bufferPool();
  private final RelationFork fork = pool.getFork(Catalog.LOCATOR, ForkNumber.MAIN);

  @AfterEach
  void closeDisk() {
    engine.disk().close();
  }

  private static void assertViolation(String expectedMessage, ThrowingCallable misuse) {
    assertThatThrownBy(misuse)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void markingDirtyUnderSharedLockFails() {
    pool.extendFork(fork).unlockExclusiveAndUnpin();

    assertViolation(
        "block 0 of base/5/16384 is marked dirty", pool.pinAndLockShared(fork, 0)::markDirty);
  }

  @Test
  void markingDirtyWithoutPinFailsUnlessEditsAreDeferred() {
    Buffer buffer = pool.extendFork(fork);
    buffer.unpin();

    assertViolation("is marked dirty without a pin", buffer::markDirty);
    assertThat(pool.listChangedForks()).isEmpty();

    pool.enableDeferredEdits(() -> {});
    buffer.markDirty();
    assertThat(pool.listChangedForks()).containsExactly(fork);
  }

  @Test
  void unpinningTwiceFails() {
    Buffer buffer = pool.extendFork(fork);
    buffer.unlockExclusiveAndUnpin();

    assertViolation("is unpinned without a pin", buffer::unpin);
  }

  @Test
  void readingIndexPageWithoutContentLockFails() {
    pool.extendFork(fork).unlockExclusiveAndUnpin();
    Buffer buffer = pool.pin(fork, 0);

    assertViolation(
        "is read without a pin and a content lock", () -> BtreeReader.asBtreePage(buffer));
  }

  @Test
  void advancingPageLsnAfterTheWalFlushFails() {
    Buffer buffer = pool.extendFork(fork);
    buffer.markDirty();
    buffer.unlockExclusiveAndUnpin();
    pool.setWalBarrier(flushedLsn -> buffer.page().setLsn(flushedLsn + 1));

    assertViolation("changed after its WAL was flushed", pool::flush);
  }

  @Test
  void requestingSecondLockWhileWaitingFails() {
    var holder = new LockOwner("holder", runtime.createConditionVariable());
    var waiter = new LockOwner("waiter", runtime.createConditionVariable());
    LockTag tag = LockTag.ofRelation(5, 1);
    engine.lockManager().requestLock(holder, tag, LockMode.ACCESS_EXCLUSIVE, true);
    engine.lockManager().requestLock(waiter, tag, LockMode.ACCESS_SHARE, true);

    assertViolation(
        "waiter requests relation 2 of database 5 while it waits",
        () ->
            engine
                .lockManager()
                .requestLock(waiter, LockTag.ofRelation(5, 2), LockMode.ACCESS_SHARE, true));
  }

  @Test
  void advancingLatestCompletedXidUnderSharedLockFails() {
    try (var _ = engine.procArray().lwLock().acquireShared()) {
      assertViolation(
          "proc-array LWLock is not held exclusively",
          () -> engine.procArray().advanceLatestCompletedXid(1000));
    }
  }

  @Test
  void endingUnassignedXidFails() {
    engine.procArray().resetXidCounters(1000);
    var proc = new Proc(runtime, "session");
    engine.procArray().add(proc);
    engine.procArray().assignXid(proc);

    assertViolation(
        "the entry with xid 1000 cannot end xid 1001; the next xid is 1001",
        () -> engine.procArray().endTransaction(proc, 1001));
  }
}
