package walsim.check.workload;

import walsim.engine.scan.KeyRange;

/**
 * Inserts and deletes key ranges wider than a B-tree leaf, to cause page splits, page deletion,
 * page reuse and truncation.
 */
final class RangeInsertDeleteWorkload implements ClientWorkload {
  static final String TABLE = "events";
  private static final int RANGE_COUNT = 10;
  private static final int RANGE_WIDTH = 700;

  @Override
  public void setUp(Client client) {
    client.ensureTable(TABLE, RANGE_COUNT * RANGE_WIDTH / 2, 0);
  }

  @Override
  public void runTransaction(Client client) {
    long low = client.random.nextLong(RANGE_COUNT) * RANGE_WIDTH + 1;
    var range = new KeyRange(low, low + RANGE_WIDTH - 1);
    int choice = client.random.nextInt(100);
    client.begin();
    if (choice < 10) {
      client.addToValues(TABLE, new KeyRange(low, low + RANGE_WIDTH / 4), 1);
    } else {
      client.delete(TABLE, choice < 12 ? KeyRange.ALL : range);
    }
    if (choice >= 50) {
      client.insert(TABLE, range, choice);
    }
    if (choice >= 95) {
      client.rollback();
    } else {
      client.commit();
    }
    if (client.random.nextInt(3) == 0) {
      client.vacuum(TABLE);
    }
  }

  @Override
  public long getDelayMillis() {
    return 10;
  }
}
