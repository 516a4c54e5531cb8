package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.analysis.replay.WalOpener;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapPruneFreeze;
import walsim.wal.record.SnapshotConflict;
import walsim.wal.segment.SegmentFiles;

/** The recording of PostgreSQL 19, with that version's standby and pg_waldump as the oracles. */
class Version19Test {
  private static final RecordedWalFixture FIXTURE = new RecordedWalFixture(19);
  private static final List<String> REAL_LINES = FIXTURE.readListing();
  private static final List<String> DUMP_LINES =
      InProcessWalsim.run(
              "dump", FIXTURE.getWalDirectory(), "--start", FIXTURE.getProperty("startLsn"))
          .assertSuccess()
          .out()
          .lines()
          .toList();

  /** The parts of a line that do not depend on a version's wording. */
  private static final Pattern HEADER_AND_BLOCKS =
      Pattern.compile("^rmgr: .*? desc: \\S+|blkref #.*");

  private static final Pattern MAP_BITS = Pattern.compile("(?<=vm_flags:? )0x\\d+");
  private static final Pattern HORIZON = Pattern.compile("(?<=snapshotConflictHorizon: )\\d+");
  private static final Predicate<String> CHANGES_POINTERS =
      Pattern.compile("(nredirected|ndead|nunused): [1-9]").asPredicate();

  /** pg_waldump 19 words these as 15 does, apart from END_OF_RECOVERY's wal_level. */
  private static final Predicate<String> HAS_SAME_WORDING =
      Pattern.compile("^rmgr: (XLOG|Transaction|Storage|MultiXact|Standby) (?!.*END_OF_RECOVERY)")
          .asPredicate();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PRUNE_ON_ACCESS .*vm_flags: 0x01, nplans: 0, nredirected: 0, ndead: 0, nunused: 0"
            + "|PRUNE_ON_ACCESS .*vm_flags: 0x01, blkref #0: [^,]*\\d,",
        "PRUNE_VACUUM_SCAN .*vm_flags: 0x03, nplans: [1-9]",
        "PRUNE_VACUUM_CLEANUP .*vm_flags",
        "MULTI_INSERT.*vm_flags: 0x03",
        "UPDATE .*blkref #2: [^,]*fork vm",
        "UPDATE .*blkref #3: [^,]*fork vm",
        "LOCK .*blkref #1: [^,]*fork vm",
        "CREATE_ID",
        "TRUNCATE_ID",
        "LOGICAL_DECODING_STATUS_CHANGE true",
        "wal_level replica; logical decoding true",
        "OVERWRITE_CONTRECORD",
        " relsync \\d+"
      })
  void recordingHasTheRecordsThatChanged(String pattern) {
    assertThat(REAL_LINES.stream().anyMatch(Pattern.compile(pattern).asPredicate())).isTrue();
  }

  @Test
  void dumpListsTheRecordsBlocksAndMapBitsOfPgWaldump() {
    assertThat(DUMP_LINES).hasSameSizeAs(REAL_LINES);
    for (int i = 0; i < REAL_LINES.size(); i++) {
      for (Pattern part : List.of(HEADER_AND_BLOCKS, MAP_BITS)) {
        assertThat(findAll(part, DUMP_LINES.get(i))).isEqualTo(findAll(part, REAL_LINES.get(i)));
      }
    }
  }

  @Test
  void dumpDescribesCheckpointsMultixactsAndInvalidationsAsPgWaldumpDoes() {
    assertThat(DUMP_LINES.stream().filter(HAS_SAME_WORDING).map(Version19Test::unpadLsns).toList())
        .isNotEmpty()
        .isEqualTo(
            REAL_LINES.stream().filter(HAS_SAME_WORDING).map(Version19Test::unpadLsns).toList());
  }

  @Test
  void replayWithReadersLeavesTheStandbysPages(@TempDir Path pages) {
    JsonDocument report =
        InProcessWalsim.runForJson(
            "replay",
            FIXTURE.getWalDirectory(),
            "--base",
            FIXTURE.getBaseDirectory(),
            "--write-pages",
            pages,
            "--readers=2");

    assertThat(report.getObjects("violations")).isEmpty();
    assertThat(FIXTURE.computeDigests(pages)).isEqualTo(FIXTURE.readStandbyDigests());
  }

  @Test
  void pruneRecordsConflictAtTheHorizonThatPgWaldumpPrints() {
    List<Integer> expectedHorizons =
        REAL_LINES.stream()
            .filter(Version19Test::isPrune)
            .map(line -> findAll(HORIZON, line).stream().mapToInt(Integer::parseInt).sum())
            .toList();

    assertThat(mapPruneRecords(record -> SnapshotConflict.of(record, 0).horizon()))
        .isEqualTo(expectedHorizons)
        .anyMatch(horizon -> horizon > 0);
  }

  /** The callers of log_heap_prune_and_freeze; a record with an image does not list its changes. */
  @Test
  void cleanupLockIsNeededOnlyWhenPruningChangesLinePointers() {
    List<String> lines = REAL_LINES.stream().filter(Version19Test::isPrune).toList();
    List<Boolean> needsLock = mapPruneRecords(HeapPruneFreeze::needsCleanupLock);

    assertThat(needsLock).hasSameSizeAs(lines).contains(true, false);
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      if (!line.matches(".*blkref #0: [^,]* FPW.*")) {
        assertThat(needsLock.get(i))
            .as(line)
            .isEqualTo(CHANGES_POINTERS.test(line) && !line.contains("PRUNE_VACUUM_CLEANUP"));
      }
    }
  }

  private static boolean isPrune(String line) {
    return line.contains("desc: PRUNE_");
  }

  private static <T> List<T> mapPruneRecords(Function<WalRecord, T> mapper) {
    var values = new ArrayList<T>();
    try (ReadableWal wal =
        WalOpener.open(List.of(FIXTURE.getWalDirectory()), SegmentFiles.LATEST_TIMELINE)) {
      wal.scan(
          Lsn.parse(FIXTURE.getProperty("startLsn")),
          record -> {
            if (record.kind().name().startsWith("PRUNE_")) {
              values.add(mapper.apply(record));
            }
            return true;
          });
    }
    return values;
  }

  private static List<String> findAll(Pattern pattern, String line) {
    return pattern.matcher(line).results().map(MatchResult::group).toList();
  }

  private static String unpadLsns(String line) {
    return line.replaceAll("/0+(?=\\p{XDigit})", "/");
  }
}
