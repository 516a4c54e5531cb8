package walsim.check.workload;

import walsim.engine.scan.KeyRange;

/**
 * Transfers amounts between accounts, which preserves their sum. Causes HOT updates, non-HOT
 * updates and pruning.
 */
public final class TransferWorkload implements ClientWorkload {
  public static final String TABLE = "accounts";
  public static final int ACCOUNT_COUNT = 1000;
  public static final long INITIAL_BALANCE = 100;

  @Override
  public void setUp(Client client) {
    client.ensureTable(TABLE, ACCOUNT_COUNT, INITIAL_BALANCE);
  }

  /** Locks the lower id first, so that two transfers never deadlock. */
  @Override
  public void runTransaction(Client client) {
    int low = client.random.nextInt(1, ACCOUNT_COUNT);
    int high = client.random.nextInt(low + 1, ACCOUNT_COUNT + 1);
    long amount = client.random.nextLong(-50, 51);
    client.begin();
    client.addToValues(TABLE, KeyRange.of(low), -amount);
    client.addToValues(TABLE, KeyRange.of(high), amount);
    if (client.random.nextInt(20) == 0) {
      client.rollback();
    } else {
      client.commit();
    }
  }

  @Override
  public long getDelayMillis() {
    return 0;
  }
}
