package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import walsim.check.workload.Workload;
import walsim.engine.runtime.ThreadHandle;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;
import walsim.primary.WriteStatements;

/**
 * Real threads on one primary. Each test runs until its coverage condition holds, without a time
 * limit.
 */
class ConcurrentWritesTest {
  private static final int WRITERS = 3;
  private static final int STRIPES = 12;
  private static final int WIDTH = 25;

  @Test
  void splitsAndPageDeletionsUnderScansLoseNoRow() {
    try (TestNode primary =
        TestNode.startPrimary(
            "walsim.max_keys_per_page=3", "shared_buffers=1MB", "checkpoint_timeout=20ms")) {
      primary.connect().createTable("t");
      Map<Long, Long> expected = new ConcurrentHashMap<>();
      var scans = new AtomicLong();
      var steps = new ArrayList<Consumer<WriteStatements>>();
      for (int writer = 0; writer < WRITERS; writer++) {
        var random = new Random(writer);
        int first = writer;
        steps.add(sql ->
            changeStripe(
                sql, first + WRITERS * random.nextInt(STRIPES / WRITERS), random, expected));
      }
      steps.add(sql -> sql.vacuum("t", true));
      for (Direction direction : Direction.values()) {
        steps.add(sql -> {
          assertCompleteStripes(sql.session().select("t", KeyRange.ALL, direction), direction);
          scans.incrementAndGet();
        });
      }

      repeatUntil(
          primary,
          steps,
          () ->
              scans.get() > 150
                  && primary.getWrittenRecordCounts().getOrDefault("Btree/REUSE_PAGE", 0L) > 500);

      var model = DatabaseModel.EMPTY.withTable("t", new TreeMap<>(expected));
      model.assertMatchesNode(primary);
      BtreeValidator.validateIndexes(primary);
      try (TestNode standby = primary.startStandby(new MemoryDisk(), primary.flush())) {
        model.assertMatchesNode(standby);
        BtreeValidator.validateIndexes(standby);
      }
    }
  }

  private static void repeatUntil(
      TestNode node, List<Consumer<WriteStatements>> steps, BooleanSupplier enough) {
    var stop = new AtomicBoolean();
    var threads = new ArrayList<ThreadHandle>();
    for (Consumer<WriteStatements> step : steps) {
      WriteStatements sql = node.connect();
      threads.add(
          node.engine()
              .runtime()
              .spawn(
                  "client",
                  () -> {
                    while (!stop.get()) {
                      step.accept(sql);
                    }
                  }));
    }
    try {
      node.waitUntil(enough);
    } finally {
      stop.set(true);
    }
    threads.forEach(ThreadHandle::join);
  }

  /** Fills, updates or empties a key range that no other writer modifies. */
  private static void changeStripe(
      WriteStatements sql, long stripe, Random random, Map<Long, Long> expected) {
    var ids = new KeyRange(stripe * WIDTH, (stripe + 1) * WIDTH - 1);
    long value = random.nextLong();
    boolean empty = !expected.containsKey(ids.low());
    boolean delete = !empty && random.nextInt(3) > 0;
    if (empty) {
      sql.insert("t", ids, value);
    } else {
      WriteStatements.ModifyResult changed =
          delete ? sql.delete("t", ids) : sql.update("t", ids, _ -> value);
      assertThat(changed.rowCount()).isEqualTo(WIDTH);
    }
    LongStream.rangeClosed(ids.low(), ids.high())
        .forEach(id -> expected.compute(id, (_, _) -> delete ? null : value));
  }

  private static void assertCompleteStripes(List<Row> rows, Direction direction) {
    var expectedRows = new TreeMap<Long, Long>();
    for (Row row : rows) {
      long low = row.id() / WIDTH * WIDTH;
      if (!expectedRows.containsKey(low)) {
        LongStream.range(low, low + WIDTH).forEach(id -> expectedRows.put(id, row.value()));
      }
    }
    DatabaseModel.assertRows(rows, expectedRows, direction);
  }

  @Test
  void mixedWorkloadPassesItsOwnChecksAndItsAuditAfterACrash() {
    try (TestNode primary =
        TestNode.startPrimary(
            new NodeOptions(Workload.MIXED, 0, 2),
            "walsim.max_keys_per_page=40",
            "checkpoint_timeout=100ms")) {
      primary.waitUntil(() ->
          primary.node.scans().getBackwardCount() > 20
              && primary
                  .getWrittenRecordCounts()
                  .keySet()
                  .containsAll(FailoverAudit.COVERED_RECORD_TYPES)
              && primary
                  .getWrittenRecordCounts()
                  .keySet()
                  .containsAll(
                      List.of(
                          "Transaction/ASSIGNMENT",
                          "Transaction/COMMIT_PREPARED",
                          "Btree/REUSE_PAGE")));
      MemoryDisk files = primary.disk.copyAfterCrash(MemoryDisk.Crash.KILL);
      try (TestNode restarted = primary.restartFrom(files, primary.flush())) {
        assertThat(restarted.node.getPrimaryState().audit().acknowledgedCommits()).isPositive();
        assertThat(restarted.node.getPrimaryState().audit().lostCommits()).isZero();
        assertThat(restarted.node.getPrimaryState().recovered()).isNotEmpty();
        assertThat(restarted.node.violations().list()).isEmpty();
      }
      assertThat(primary.node.violations().list()).isEmpty();
    }
  }
}
