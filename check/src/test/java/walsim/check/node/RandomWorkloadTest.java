package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.engine.catalog.Catalog;
import walsim.engine.page.Page;
import walsim.engine.page.PageEdits;
import walsim.wal.RelFileLocator;

/** Random statements on tiny pages, against the model and against their own redo. */
class RandomWorkloadTest {
  private static final List<String> RARE_RECORDS =
      List.of(
          "Btree/SPLIT_L",
          "Btree/SPLIT_R",
          "Btree/MARK_PAGE_HALFDEAD",
          "Btree/UNLINK_PAGE",
          "Btree/REUSE_PAGE",
          "Heap/HOT_UPDATE",
          "Heap/UPDATE",
          "Heap2/PRUNE",
          "Heap2/VACUUM",
          "Storage/TRUNCATE",
          "Standby/LOCK",
          "Transaction/ASSIGNMENT",
          "Transaction/COMMIT_PREPARED",
          "Transaction/ABORT_PREPARED");

  @Property(tries = 6, seed = "1", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void primaryMatchesTheModelAndHasValidIndexes(
      @ForAll long seed, @ForAll @IntRange(min = 3, max = 8) int maxKeys) {
    try (TestNode primary = TestNode.startPrimary("walsim.max_keys_per_page=" + maxKeys)) {
      var generator = new RandomStatementGenerator(primary, seed, DatabaseModel.EMPTY);
      int height = 0;
      for (int round = 0; round < 15; round++) {
        generator.run(25).getCommittedModel().assertMatchesNode(primary);
        for (BtreeValidator shape : BtreeValidator.validateIndexes(primary)) {
          assertThat(shape.hasIncompleteSplit() || shape.hasHalfDeadPage()).isFalse();
          height = Math.max(height, shape.computeHeight());
        }
      }
      assertThat(height).isGreaterThan(2);
      Map<String, Long> written = primary.getWrittenRecordCounts();
      assertThat(written.keySet()).containsAll(RARE_RECORDS);
      assertThat(written.get("Btree/UNLINK_PAGE"))
          .as("inner pages were deleted too")
          .isGreaterThan(written.get("Btree/MARK_PAGE_HALFDEAD"));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1L << 31, 1L << 32})
  void rowsStayVisibleWhenTheXidCounterCrossesABoundary(long boundary) {
    try (TestNode primary =
        TestNode.startPrimary(
            "walsim.max_keys_per_page=4", "walsim.first_xid=" + (boundary - 40))) {
      var generator = new RandomStatementGenerator(primary, boundary, DatabaseModel.EMPTY);
      while (primary.engine().procArray().nextXid() < boundary + 400) {
        generator.run(5).getCommittedModel().assertMatchesNode(primary);
      }
      BtreeValidator.validateIndexes(primary);
      assertThat(primary.getWrittenRecordCounts()).containsKey("Btree/REUSE_PAGE");
      assertRedoMatches(primary, generator.getCommittedModel());
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 3", "2, 6", "3, 1000"})
  void redoGivesThePrimarysMaskedPagesAfterEveryRecord(long seed, int maxKeys) {
    try (TestNode primary =
        TestNode.startPrimary(
            "walsim.max_keys_per_page=" + maxKeys, "wal_consistency_checking=all")) {
      DatabaseModel model =
          new RandomStatementGenerator(primary, seed, DatabaseModel.EMPTY)
              .run(60)
              .getCommittedModel();
      assertThat(assertRedoMatches(primary, model)).isGreaterThan(1000);
    }
  }

  /** Replays all WAL on a standby with no files, and returns how many images that checked. */
  private static long assertRedoMatches(TestNode primary, DatabaseModel model) {
    try (TestNode standby = primary.startStandby(new MemoryDisk(), primary.flush())) {
      assertThat(standby.node.violations().list()).isEmpty();
      model.assertMatchesNode(standby);
      var files = new ArrayList<>(List.of(Catalog.LOCATOR));
      primary
          .listTables()
          .forEach(
              table -> files.addAll(List.of(table.heapLocator(), table.getPrimaryKey().locator())));
      for (RelFileLocator file : files) {
        List<Page> expected = primary.copyPages(file);
        List<Page> redone = standby.copyPages(file);
        assertThat(redone).hasSameSizeAs(expected);
        assertThat(IntStream.range(0, expected.size()))
            .as("blocks of %s that differ", file)
            .filteredOn(block ->
                expected.get(block).lsn() != redone.get(block).lsn()
                    || PageEdits.findMaskedMismatch(expected.get(block), redone.get(block), block)
                        >= 0)
            .isEmpty();
      }
      return standby.node.server().recovery().pages().getCheckedImageCount();
    }
  }
}
