package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.Lsn;

/** walsim replays what a real primary wrote, and a real standby is the oracle. */
@NeedsPostgres
class PostgresWalReplayTest {
  private static final Pattern CHECKED_IMAGE =
      Pattern.compile("rel [\\d/]+ blk \\d+ FPW for WAL verification");

  @TempDir Path pages;

  @ParameterizedTest
  @EnumSource(names = {"PGBENCH", "DELETE_AND_VACUUM", "LOGICAL_WITH_HINTS", "COMPRESSED"})
  void leavesEveryPageAsARealStandbyDoes(PostgresWorkload load) {
    PostgresRecording recording = load.getRecording();

    JsonDocument report = runReplay(recording, recording.wal());

    assertThat(report.getObject("skipped").fields()).isEmpty();
    RelationFiles standby = recording.getStandbyRelations();
    assertThat(RelationFiles.findIn(pages).files()).isNotEmpty();
    assertThat(standby.files().keySet()).containsAll(RelationFiles.findIn(pages).files().keySet());
    assertThat(listDifferencesFromStandby(recording)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"PGBENCH", "DELETE_AND_VACUUM"})
  void evictedAndReloadedPagesMatchAStandby(PostgresWorkload load) {
    PostgresRecording recording = load.getRecording();
    ProcessBuilder command =
        buildReplayCommand(recording, recording.wal(), "--set", "shared_buffers=64");
    WalsimLauncher.addJavaOption(command, "-Xmx32m");

    CommandResult result = ChildProcess.run(command).assertSuccess();

    assertThat(result.err()).isEmpty();
    assertThat(result.out()).startsWith("{");
    assertThat(listDifferencesFromStandby(recording)).isEmpty();
  }

  /** The pool holds every page, and its size makes the windows small enough to fill. */
  @Test
  void parallelDeferredRedoMatchesAStandby() {
    PostgresRecording recording = PostgresWorkload.PGBENCH.getRecording();
    ProcessBuilder command =
        buildReplayCommand(recording, recording.wal(), "--set", "shared_buffers=20MB");
    command.environment().put("JAVA_OPTS", "-XX:ActiveProcessorCount=4");

    ChildProcess.run(command).assertSuccess();

    assertThat(listDifferencesFromStandby(recording)).isEmpty();
  }

  @Test
  void readersFindNoInvalidSiblingLink() {
    PostgresRecording recording = PostgresWorkload.DELETE_AND_VACUUM.getRecording();

    JsonDocument report = runReplay(recording, recording.wal(), "--readers", 2);

    assertThat(report.getLong("backwardScans")).isPositive();
    assertThat(report.getObjects("violations")).isEmpty();
    assertThat(listDifferencesFromStandby(recording)).isEmpty();
  }

  @Test
  void unsupportedIndexAndItsCopyAreNotWritten() {
    PostgresRecording recording =
        PostgresRecording.record(
            PostgresWorkload.SANDBOX,
            "hash",
            Map.of(),
            client -> client.runSql("create table t (n int); create index on t using hash (n)"),
            client ->
                client.runSql(
                    """
                    insert into t values (1), (2), (3);
                    create database copied template postgres strategy file_copy;
                    """));

    JsonDocument report = runReplay(recording, recording.wal());

    assertThat(report.getObject("skipped").fields())
        .isEqualTo(Map.of("Hash pages are not replayed", 3));
    assertThat(report.getObject("pages").getLong("relationsLeftOut")).isEqualTo(2);
    assertThat(RelationFiles.findIn(pages).listDifferences(recording.getStandbyRelations()))
        .isEmpty();
  }

  @Test
  void comparisonWithARealStandbyFindsOneWrongXmin() {
    PostgresRecording recording = PostgresWorkload.DELETE_AND_VACUUM.getRecording();
    InjectedFault fault =
        InjectedFault.findLastSurviving(recording.wal(), recording.getStandbyRelations());

    runReplay(recording, fault.injectInto(recording.wal(), "wrong-xmin"));

    assertThat(listDifferencesFromStandby(recording))
        .singleElement()
        .asString()
        .startsWith(fault.describePage());
  }

  @Test
  void everyConsistencyImageIsCheckedAndNoneDiffers() {
    PostgresRecording recording = PostgresWorkload.CHECKED.getRecording();
    long images =
        recording.wal().readWaldumpLines().stream()
            .flatMap(l -> CHECKED_IMAGE.matcher(l).results())
            .count();

    JsonDocument report = runReplay(recording, recording.wal());

    assertThat(report.getLong("imagesChecked")).isEqualTo(images).isGreaterThan(10_000);
    assertThat(report.getObjects("violations")).isEmpty();
  }

  @Test
  void consistencyImageExposesOneWrongXmin() {
    PostgresRecording recording = PostgresWorkload.CHECKED.getRecording();
    RelationFiles primary = RelationFiles.findIn(recording.wal().directory().getParent());
    InjectedFault fault = InjectedFault.findLastSurviving(recording.wal(), primary);
    Path wal = fault.injectInto(recording.wal(), "wrong-image").directory();

    CommandResult result =
        WalsimLauncher.run("replay", wal, "--base", recording.base().dataDirectory(), "--json");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(WalsimLauncher.parse(result.out()).getObjects("violations"))
        .singleElement()
        .satisfies(
            found -> assertThat(found.getString("message")).contains(Lsn.format(fault.lsn())));
  }

  /** The comparisons above say nothing about a record that the load never wrote. */
  @ParameterizedTest
  @EnumSource(names = {"DELETE_AND_VACUUM", "CHECKED"})
  void loadHasEveryKindOfPageEdit(PostgresWorkload load) {
    JsonDocument records =
        WalsimLauncher.runForJson("dump", load.getRecording().wal().directory(), "--stats");

    assertThat(records.getObject("records").fields().keySet())
        .containsAll(
            List.of(
                """
                Heap/INSERT Heap/INSERT+INIT Heap/DELETE Heap/UPDATE Heap/UPDATE+INIT
                Heap/HOT_UPDATE Heap/HEAP_CONFIRM Heap/LOCK Heap/INPLACE Heap2/PRUNE Heap2/VACUUM
                Heap2/FREEZE_PAGE Heap2/VISIBLE Heap2/MULTI_INSERT Heap2/MULTI_INSERT+INIT
                Heap2/LOCK_UPDATED Btree/INSERT_LEAF Btree/INSERT_UPPER Btree/INSERT_META
                Btree/SPLIT_L Btree/SPLIT_R Btree/INSERT_POST Btree/DEDUP Btree/DELETE
                Btree/UNLINK_PAGE Btree/UNLINK_PAGE_META Btree/NEWROOT Btree/MARK_PAGE_HALFDEAD
                Btree/VACUUM Btree/REUSE_PAGE Btree/META_CLEANUP Sequence/LOG Storage/TRUNCATE
                """
                    .split("\\s+", 0)));
  }

  /** Compares a real standby's files with the base, overlaid with the pages that replay wrote. */
  private List<String> listDifferencesFromStandby(PostgresRecording recording) {
    return recording
        .getStandbyRelations()
        .listDifferences(RelationFiles.findIn(recording.base().dataDirectory(), pages));
  }

  private JsonDocument runReplay(
      PostgresRecording recording, SegmentDirectory wal, Object... options) {
    return WalsimLauncher.parse(
        ChildProcess.run(buildReplayCommand(recording, wal, options)).assertSuccess().out());
  }

  private ProcessBuilder buildReplayCommand(
      PostgresRecording recording, SegmentDirectory wal, Object... options) {
    Object[] common = {
      "replay",
      wal.directory(),
      "--base",
      recording.base().dataDirectory(),
      "--write-pages",
      pages,
      "--json"
    };
    return WalsimLauncher.buildCommand(
        Stream.concat(Stream.of(common), Stream.of(options)).toArray());
  }
}
