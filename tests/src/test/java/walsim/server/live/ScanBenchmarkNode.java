package walsim.server.live;

import java.nio.file.Path;
import java.util.List;
import walsim.check.workload.TransferWorkload;
import walsim.engine.Cursor;
import walsim.engine.Session;
import walsim.engine.lock.LockMode;
import walsim.engine.runtime.ThreadHandle;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;
import walsim.engine.settings.Settings;
import walsim.primary.WriteStatements;
import walsim.server.Server;

/**
 * A node in this JVM, with a session that no command offers. It fills a table on a primary, or
 * prints the seconds that backward scans of it take on a standby.
 */
public final class ScanBenchmarkNode {
  private static final int FETCH_SIZE = 1000;

  private ScanBenchmarkNode() {}

  /** {@code fill DIR TABLE ROWS}, or {@code scan DIR TABLE ROWS UPSTREAM SCANS}. */
  public static void main(String[] arguments) {
    var runtime =
        new LiveRuntime(
            0,
            failure -> {
              failure.printStackTrace();
              System.exit(1);
            });
    var directory = new NodeDirectory(Path.of(arguments[1]));
    var starter = new NodeStarter(directory, runtime, Settings.DEFAULTS, NodeExtension.NONE);
    boolean fills = arguments[0].equals("fill");
    OpenNode started =
        fills
            ? starter.openPrimary()
            : starter.openStandby(new NodeDirectory(Path.of(arguments[4])));
    Server node = started.server();
    ThreadHandle startup = runtime.spawn("startup", started::runServer);
    runtime
        .remoteActivityEvent()
        .await(() ->
            fills
                ? node.getPrimary() != null
                : node.engine().sessions().acceptingConnections().isSet());
    String table = arguments[2];
    int rows = Integer.parseInt(arguments[3]);
    try (Session session = node.engine().connect("bench")) {
      if (fills) {
        WriteStatements sql = node.getPrimary().createStatements(session);
        sql.createTable(table);
        sql.insert(table, new KeyRange(1, rows), TransferWorkload.INITIAL_BALANCE);
      } else {
        runtime
            .remoteActivityEvent()
            .await(
                () -> session.runQuery(transaction -> transaction.getTables().containsKey(table)));
        int scans = Integer.parseInt(arguments[5]);
        runScans(session, table, rows, scans);
        long start = System.nanoTime();
        runScans(session, table, rows, scans);
        System.out.println((System.nanoTime() - start) / 1e9);
      }
    }
    node.stop();
    startup.join();
    directory.endNodeCreation();
  }

  private static void runScans(Session session, String table, int rows, int scans) {
    for (int i = 0; i < scans; i++) {
      long sum =
          session.runQuery(transaction ->
              sumValues(
                  transaction.openScan(
                      transaction.openTable(table, LockMode.ACCESS_SHARE),
                      KeyRange.ALL,
                      Direction.BACKWARD)));
      if (sum != TransferWorkload.INITIAL_BALANCE * rows) {
        throw new IllegalStateException("a scan's sum is " + sum);
      }
    }
  }

  private static long sumValues(Cursor cursor) {
    long sum = 0;
    for (List<Row> rows = cursor.fetch(FETCH_SIZE);
        !rows.isEmpty();
        rows = cursor.fetch(FETCH_SIZE)) {
      for (Row row : rows) {
        sum += row.value();
      }
    }
    return sum;
  }
}
