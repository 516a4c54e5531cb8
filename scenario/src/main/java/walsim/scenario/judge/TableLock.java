package walsim.scenario.judge;

import org.jspecify.annotations.Nullable;
import walsim.engine.lock.LockMode;

/** A lock that a successful statement must have acquired. */
final class TableLock {
  final ObservedStatement statement;
  final ObservedTransaction transaction;
  final ModelTable table;
  final LockMode mode;

  /** The last statement of its session at whose start it was certainly held, or null. */
  @Nullable TimeRange heldUntil;

  /** Whether it was held when its transaction was prepared. */
  boolean isPrepared;

  TableLock(
      ObservedStatement statement,
      ObservedTransaction transaction,
      ModelTable table,
      LockMode mode) {
    this.statement = statement;
    this.transaction = transaction;
    this.table = table;
    this.mode = mode;
  }
}
