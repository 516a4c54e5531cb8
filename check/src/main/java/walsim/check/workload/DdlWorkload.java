package walsim.check.workload;

import java.util.List;
import walsim.engine.scan.KeyRange;

/** Creates, truncates, empties and drops small tables, each of which logs a relation lock. */
final class DdlWorkload implements ClientWorkload {
  static final List<String> TABLES = List.of("scratch_0", "scratch_1", "scratch_2");

  @Override
  public void runTransaction(Client client) {
    String table = TABLES.get(client.random.nextInt(TABLES.size()));
    var rows = new KeyRange(1, client.random.nextInt(1, 400));
    int choice = client.random.nextInt(10);
    boolean exists = client.listTables().contains(table);
    client.begin();
    if (!exists) {
      client.createTable(table);
      client.insert(table, rows, choice);
    } else if (choice < 3) {
      client.dropTable(table);
    } else if (choice < 7) {
      client.truncate(table);
      client.insert(table, rows, choice);
    } else {
      client.delete(table, KeyRange.ALL);
    }
    if (client.random.nextInt(8) == 0) {
      client.rollback();
    } else {
      client.commit();
    }
  }

  @Override
  public long getDelayMillis() {
    return 25;
  }
}
