package walsim.check;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import walsim.engine.Cursor;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;

/** Runs random index scans through a cursor, 75% of them backward, and checks each result. */
final class QueryReader {
  private static final int FETCH_SIZE = 1000;
  private static final int KEY_SPAN = 7000;

  private final Predicate<Table> isCheckable;
  private final Consumer<ScanResult> scanCheck;
  private final ScanCounts counts;
  private final Violations violations;
  private final RandomGenerator random;

  QueryReader(
      Predicate<Table> isCheckable,
      Consumer<ScanResult> check,
      ScanCounts counts,
      Violations violations,
      RandomGenerator random) {
    this.isCheckable = isCheckable;
    this.scanCheck = check;
    this.counts = counts;
    this.violations = violations;
    this.random = random;
  }

  /**
   * Scans one checkable table, if any exists. Throws {@code SqlException} if the table is locked or
   * dropped.
   */
  void scanRandomTable(Session session) {
    List<Table> tables =
        session.runQuery(
            transaction -> transaction.getTables().values().stream().filter(isCheckable).toList());
    if (tables.isEmpty()) {
      return;
    }
    // Prefer low file numbers: the oldest tables are the largest, and have the page splits and
    // deletions.
    Table table =
        Stream.generate(() -> tables.get(random.nextInt(tables.size())))
            .limit(3)
            .min(Comparator.comparingInt(Table::file))
            .orElseThrow();
    long low = random.nextLong(KEY_SPAN);
    KeyRange range = random.nextInt(3) > 0 ? KeyRange.ALL : new KeyRange(low / 8, low);
    ScanResult scan =
        runScan(
            session,
            table.name(),
            range,
            random.nextInt(4) > 0 ? Direction.BACKWARD : Direction.FORWARD);
    scanCheck.accept(scan);
    SumCheck.checkSum(scan, violations);
    counts.recordCompletion(scan.direction());
  }

  private ScanResult runScan(Session session, String table, KeyRange range, Direction direction) {
    session.begin(random.nextBoolean() ? Isolation.REPEATABLE_READ : Isolation.READ_COMMITTED);
    // NOWAIT, because a prepared transaction may hold its lock indefinitely.
    session.lockTable(table, LockMode.ACCESS_SHARE, false);
    Cursor cursor =
        session.runQuery(transaction ->
            transaction.openScan(
                transaction.openTable(table, LockMode.ACCESS_SHARE), range, direction));
    var rows = new ArrayList<Row>();
    List<Row> fetched;
    do {
      fetched = session.runQuery(_ -> cursor.fetch(FETCH_SIZE));
      rows.addAll(fetched);
    } while (fetched.size() == FETCH_SIZE);
    session.commit();
    return new ScanResult(cursor.table(), range, direction, cursor.snapshot(), rows);
  }
}
