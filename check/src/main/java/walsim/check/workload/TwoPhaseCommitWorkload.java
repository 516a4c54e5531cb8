package walsim.check.workload;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.lock.LockMode;
import walsim.engine.scan.KeyRange;

/**
 * Prepares transactions that hold an AccessExclusiveLock. Each is prepared before the previous one
 * is finished, so one transaction is in doubt at every LSN.
 */
final class TwoPhaseCommitWorkload implements ClientWorkload {
  static final List<String> TABLES = List.of("vault_a", "vault_b");
  private static final int ROW_COUNT = 50;

  private Client.@Nullable PreparedTransaction pending;
  private int tableIndex;

  @Override
  public void setUp(Client client) {
    TABLES.forEach(table -> client.ensureTable(table, ROW_COUNT, 0));
  }

  @Override
  public void runTransaction(Client client) {
    String table = TABLES.get(tableIndex);
    tableIndex ^= 1;
    client.begin();
    client.session.lockTable(table, LockMode.ACCESS_EXCLUSIVE, true);
    for (int subtransactions = client.random.nextInt(3); subtransactions >= 0; subtransactions--) {
      client.addToValues(table, KeyRange.of(client.random.nextInt(1, ROW_COUNT + 1)), 1);
      client.createSavepoint("s" + subtransactions);
    }
    Client.PreparedTransaction next = client.prepare();
    try {
      tearDown(client);
    } finally {
      // Another client may have finished the previous transaction.
      pending = next;
    }
  }

  @Override
  public long getDelayMillis() {
    return 10;
  }

  @Override
  public void tearDown(Client client) {
    if (pending != null) {
      client.finishPrepared(pending);
    }
    pending = null;
  }
}
