package walsim.check.workload;

import java.util.random.RandomGenerator;
import walsim.engine.lock.LockMode;
import walsim.engine.scan.KeyRange;

/**
 * Nests, releases and rolls back subtransactions, sometimes more than the subxid cache of a proc
 * array entry holds.
 */
final class SavepointWorkload implements ClientWorkload {
  static final String TABLE = "steps";
  private static final int ROW_COUNT = 200;

  @Override
  public void setUp(Client client) {
    client.ensureTable(TABLE, ROW_COUNT, 0);
  }

  @Override
  public void runTransaction(Client client) {
    RandomGenerator random = client.random;
    int count = random.nextInt(5) == 0 ? random.nextInt(90, 160) : random.nextInt(1, 6);
    client.begin();
    for (int i = 0; i < count; i++) {
      String savepoint = "s" + i;
      client.createSavepoint(savepoint);
      if (random.nextInt(100) == 0) {
        client.session.lockTable(TABLE, LockMode.ACCESS_EXCLUSIVE, true);
      }
      client.addToValues(TABLE, KeyRange.of(random.nextInt(1, ROW_COUNT + 1)), 1);
      int choice = random.nextInt(10);
      if (choice < 2) {
        client.rollbackTo(savepoint);
      }
      if (choice < 8) {
        client.session.releaseSavepoint(savepoint);
      }
    }
    if (random.nextInt(10) == 0) {
      client.rollback();
    } else {
      client.commit();
    }
  }

  @Override
  public long getDelayMillis() {
    return 10;
  }
}
