package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.primary.WriteStatements;
import walsim.wal.Lsn;
import walsim.wal.RecordType;
import walsim.wal.TimelineHistory;
import walsim.wal.record.PrepareRecord;

/**
 * A recorded run's WAL, truncated after a record, with the files as they were when that was
 * flushed.
 */
class CrashRecoveryTest {
  private static final int TRUNCATIONS_PER_TYPE = 3;

  private record TruncationPoint(RecordType type, long lsn) {
    @Override
    public String toString() {
      return "after " + type + " at " + Lsn.format(lsn);
    }
  }

  /** By the end of each batch, the files just before it was written. */
  private final NavigableMap<Long, MemoryDisk> disks = new TreeMap<>();

  private final Set<String> coveredStates = new HashSet<>();
  private TestNode original;

  private void startRecordedPrimary(String... settings) {
    original = TestNode.startPrimary(settings);
    original.wal.onAppend = batch -> disks.put(batch.endLsn(), original.disk.copy());
  }

  @AfterEach
  void stopPrimary() {
    original.close();
  }

  private List<TruncationPoint> listTruncationPointsAfter(long lsn) {
    var points = new ArrayList<TruncationPoint>();
    original.forEachRecord(
        record -> points.add(new TruncationPoint(record.type(), record.endLsn())));
    points.removeIf(point -> point.lsn <= lsn);
    return points;
  }

  private MemoryDisk getDiskAt(TruncationPoint point, MemoryDisk.Crash crash) {
    return disks.ceilingEntry(point.lsn).getValue().copyAfterCrash(crash);
  }

  private void checkTrees(TestNode node) {
    for (BtreeValidator shape : BtreeValidator.validateIndexes(node)) {
      coveredStates.add(
          shape.hasIncompleteSplit() ? "split" : shape.hasHalfDeadPage() ? "deletion" : "whole");
    }
  }

  @Test
  void splitOrDeletionInterruptedAtAnyRecordIsCompletedByLaterWrites() {
    startRecordedPrimary("walsim.max_keys_per_page=3");
    var keys = new KeyRange(1, 20);
    WriteStatements sql = original.connect();
    sql.createTable("t");
    long created = original.flush();
    sql.insert("t", keys, 7);
    long inserted = original.flush();
    sql.delete("t", keys);
    long deleted = original.flush();
    sql.vacuum("t", true);

    for (TruncationPoint point : listTruncationPointsAfter(created)) {
      try (TestNode node =
          original.restartFrom(getDiskAt(point, MemoryDisk.Crash.KILL), point.lsn)) {
        checkTrees(node);
        WriteStatements again = node.connect();
        assertThat(again.delete("t", KeyRange.ALL).rowCount())
            .as("%s", point)
            .isEqualTo(point.lsn >= inserted && point.lsn < deleted ? 20 : 0);
        again.insert("t", keys, 8);
        again.vacuum("t", true);
        assertThat(again.session().select("t", KeyRange.ALL, Direction.BACKWARD))
            .hasSize(20)
            .allMatch(row -> row.value() == 8);
        assertThat(BtreeValidator.validateIndexes(node))
            .as("%s", point)
            .noneMatch(shape -> shape.hasIncompleteSplit() || shape.hasHalfDeadPage());
      }
    }
    assertThat(coveredStates).contains("split", "deletion");
  }

  /** A random run that has more pages than buffers, and whose xids wrap around. */
  private RandomStatementGenerator recordRandomWorkload(long seed) {
    startRecordedPrimary(
        "walsim.max_keys_per_page=4", "shared_buffers=512kB", "walsim.first_xid=4294967200");
    return new RandomStatementGenerator(original, seed, DatabaseModel.EMPTY).run(150);
  }

  /** Samples truncation points for each record type, so that rare types are covered. */
  private void forSampledTruncationPoints(
      RandomStatementGenerator generator,
      long seed,
      BiConsumer<TruncationPoint, DatabaseModel> test) {
    List<TruncationPoint> points =
        listTruncationPointsAfter(generator.history.higherKey(generator.history.firstKey()));
    Collections.shuffle(points, new Random(seed));
    var sampleCounts = new EnumMap<RecordType, Integer>(RecordType.class);
    for (TruncationPoint point : points) {
      if (sampleCounts.merge(point.type, 1, Integer::sum) <= TRUNCATIONS_PER_TYPE) {
        DatabaseModel model = generator.history.floorEntry(point.lsn).getValue();
        coveredStates.add(model.prepared().isEmpty() ? "none prepared" : "prepared");
        assertThatCode(() -> test.accept(point, model)).as("%s", point).doesNotThrowAnyException();
      }
    }
    assertThat(coveredStates).contains("split", "deletion", "prepared");
    assertThat(original.engine().procArray().nextXid()).isGreaterThan(1L << 32);
  }

  private void assertMatchesModelAndAcceptsWrites(TestNode node, DatabaseModel model, long seed) {
    checkTrees(node);
    model.assertMatchesNode(node);
    var generator = new RandomStatementGenerator(node, seed, model);
    while (!generator.getCommittedModel().prepared().isEmpty()) {
      generator.finishPrepared();
    }
    generator.run(5).getCommittedModel().assertMatchesNode(node);
    BtreeValidator.validateIndexes(node);
  }

  @ParameterizedTest
  @CsvSource({"1, KILL", "2, POWER_CUT", "3, TORN_PAGES"})
  void crashRecoveryRestoresExactlyTheCommittedRowsAndAcceptsWrites(
      long seed, MemoryDisk.Crash crash) {
    forSampledTruncationPoints(
        recordRandomWorkload(seed),
        seed,
        (point, model) -> {
          try (TestNode node = original.restartFrom(getDiskAt(point, crash), point.lsn)) {
            assertThat(node.node.getPrimaryState().recovered())
                .map(PrepareRecord::gid)
                .containsExactlyInAnyOrderElementsOf(model.prepared().keySet());
            assertMatchesModelAndAcceptsWrites(node, model, point.lsn);
          }
        });
  }

  @Test
  void standbyShowsExactlyTheCommittedRowsBeforeAndAfterItsPromotion() {
    forSampledTruncationPoints(
        recordRandomWorkload(4),
        4,
        (point, model) -> {
          try (TestNode node =
              original.startStandby(getDiskAt(point, MemoryDisk.Crash.TORN_PAGES), point.lsn)) {
            coveredStates.add(node.node.server().recovery().standby().state().name());
            if (node.engine().sessions().acceptingConnections().isSet()) {
              coveredStates.add("open");
              model.assertMatchesNode(node);
            }
            node.promote();
            assertThat(node.wal.history()).isEqualTo(TimelineHistory.FIRST.forkAt(point.lsn));
            assertMatchesModelAndAcceptsWrites(node, model, point.lsn);
          }
        });
    assertThat(coveredStates).contains("open", "SNAPSHOT_PENDING");
  }
}
