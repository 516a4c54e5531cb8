package walsim.primary;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.RelationFork;
import walsim.engine.catalog.Catalog;
import walsim.primary.log.PageChange;
import walsim.wal.ForkNumber;
import walsim.wal.record.HeapRecords;

/** Misuses the WAL writer and the WAL sender, and expects an assertion to fail. */
class WalAssertionsTest extends PrimaryFixture {
  private RelationFork catalogFork;
  private PageChange change;

  @BeforeEach
  void startPrimaryAndBeginRecord() {
    startPrimary();
    catalogFork = engine.bufferPool().getFork(Catalog.LOCATOR, ForkNumber.MAIN);
    change = primary.wal().beginPageChange(new HeapRecords.Vacuum(0).toRecord(), Catalog.LOCATOR);
  }

  @Test
  void registeringPageUnderSharedLockFails() {
    Buffer buffer = engine.bufferPool().pinAndLockShared(catalogFork, 0);

    assertThatThrownBy(() -> change.registerPage(0, buffer))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("is registered without a pin and an exclusive content lock");
  }

  @Test
  void modifyingPageWhoseLsnIsPastTheInsertPositionFails() {
    Buffer buffer = engine.bufferPool().pinAndLockExclusive(catalogFork, 0);
    buffer.page().setLsn(primary.wal().insertedLsn() + 1);

    assertThatThrownBy(change.registerPage(0, buffer)::apply)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("past the WAL insert position");
  }

  @Test
  void reportingAnEarlierFlushPositionFails() {
    assertThatThrownBy(() -> primary.sender().onFlush(primary.wal().flushedLsn() - 8))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("does not follow");
  }
}
