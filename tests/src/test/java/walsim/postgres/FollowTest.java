package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.analysis.replay.WalOpener;
import walsim.support.ChildProcess;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalEnd;
import walsim.wal.segment.FollowedWal;
import walsim.wal.segment.SegmentFiles;

/** Follows directories that change between the reader's passes. */
class FollowTest implements FollowedWal.Listener {
  private static final RecordedWalFixture FIXTURE = new RecordedWalFixture(15);
  private static final String FIRST = "000000010000000000000005";
  private static final String SECOND = "000000010000000000000006";
  private static final String OLD_FORK = "000000010000000000000007";
  private static final String HISTORY = "00000002.history";
  private static final String NEW_FORK = "000000020000000000000007";
  private static final String LAST = "000000020000000000000008";
  private static final NavigableMap<String, byte[]> FILES = FIXTURE.readFiles();

  /** One step runs whenever the reader is idle, until it returns true. After the last, it stops. */
  private final Queue<BooleanSupplier> steps = new ArrayDeque<>();

  private final List<Long> recordLsns = new ArrayList<>();
  private final List<String> waits = new ArrayList<>();
  private long caughtUpLsn;
  @TempDir private Path directory;

  @Override
  public boolean isStopRequested() {
    return steps.isEmpty() || Thread.currentThread().isInterrupted();
  }

  @Override
  public void onWait(InputException cause) {
    waits.add(cause.getMessage());
  }

  @Override
  public void onCaughtUp(long endLsn) {
    caughtUpLsn = endLsn;
  }

  @Test
  void filesBeingCopiedGapsAndTimelineSwitchYieldEachRecordOnce() {
    writeFile(FIRST);
    addStep(() -> writePrefix(SECOND, 100_001));
    addStep(() -> writeFile(SECOND));
    addStep(() -> writeFile(HISTORY));
    addStep(() -> writeFile(LAST));
    addStep(() -> writeFile(NEW_FORK));
    steps.add(() -> caughtUpLsn > Lsn.parse(FIXTURE.getProperty("lastLsn")));

    WalEnd end = follow(Duration.ofHours(1));

    assertThat(recordLsns).isEqualTo(readRecordLsns(FIXTURE.getWalDirectory()));
    assertThat(end.reason()).isNotEqualTo(WalEnd.Reason.INTERRUPTED);
    assertThat(waits).hasSize(2);
    assertThat(waits.get(0)).contains(SECOND + " has 100001 bytes");
    assertThat(waits.get(1)).contains("begins timeline 2");
  }

  @Test
  void stopDuringCopyIsReportedAsInterrupted() {
    writeFile(FIRST);
    addStep(() -> writePrefix(SECOND, 100_001));

    assertThat(follow(Duration.ofHours(1)).reason()).isEqualTo(WalEnd.Reason.INTERRUPTED);
  }

  @Test
  void gapIsErrorAfterTimeout() {
    writeFile(FIRST);
    addStep(() -> writeFile(OLD_FORK));
    steps.add(() -> false);

    assertThatThrownBy(() -> follow(Duration.ofMillis(1)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(SECOND + " is missing, which leaves a gap");
  }

  @Test
  void forkBeforeRecordsAlreadyReadIsError() {
    List.of(FIRST, SECOND, OLD_FORK).forEach(this::writeFile);
    addStep(() -> {
      FileIo.run(() -> Files.writeString(directory.resolve(HISTORY), "1\t0/E01000\treason\n"));
      writeFile(NEW_FORK);
    });

    assertThatThrownBy(() -> follow(Duration.ofHours(1)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("does not include timeline 1 up to");
  }

  @Test
  void replayPrintsUsualSummaryAtSigterm() {
    Path base = FIXTURE.getBaseDirectory();
    JsonDocument expected =
        InProcessWalsim.runForJson("replay", FIXTURE.getWalDirectory(), "--base", base);
    List.of(FIRST, SECOND).forEach(this::writeFile);

    try (ChildProcess replay =
        WalsimLauncher.start("replay", directory, "--base", base, "--follow", "--json")) {
      replay.waitUntil(() -> replay.readStderr().contains("waiting for more WAL"));
      List.of(HISTORY, NEW_FORK, LAST).forEach(this::writeFile);
      replay.waitUntil(() -> replay.readStderr().contains(expected.getString("endLsn")));
      JsonDocument actual = JsonDocument.parse(replay.stop().assertSuccess().out());

      assertThat(actual.getObject("records")).isEqualTo(expected.getObject("records"));
      assertThat(actual.getObject("wal")).isEqualTo(expected.getObject("wal"));
    }
  }

  @NeedsPostgres
  @ParameterizedTest
  @ValueSource(strings = {"none", "gzip"})
  void pgReceivewalIsFollowedThroughPromotion(String compression) {
    Sandbox sandbox = PostgresWorkload.SANDBOX;
    directory = sandbox.directory().resolve("received-" + compression);
    sandbox.createFile(directory, () -> Files.createDirectory(directory));
    PostgresProcess server =
        sandbox
            .initdb("followed-" + compression, "--wal-segsize=1")
            .setParameter("fsync", "off")
            .setParameter("wal_keep_size", "100MB")
            .start();
    var client = new PostgresClient(sandbox, server);
    ProcessBuilder receiver =
        sandbox.buildCommand(
            "pg_receivewal",
            "-p",
            server.port(),
            "-D",
            directory,
            "--no-loop",
            "--synchronous",
            "-Z",
            compression);
    sandbox.start(receiver);
    addLoadSteps(client, "create table t as select generate_series(1, 30000) id");
    addStep(() -> {
      server.stop();
      server.enableStandbyMode().start();
      client.runSql("select pg_promote()");
      sandbox.start(receiver);
    });
    addLoadSteps(client, "delete from t");
    addStep(server::stop);

    follow(Duration.ofHours(1));

    List<Long> expected = readRecordLsns(server.dataDirectory());
    assertThat(recordLsns).hasSizeGreaterThan(60_000);
    int first = expected.indexOf(recordLsns.getFirst());
    assertThat(recordLsns).isEqualTo(expected.subList(first, first + recordLsns.size()));
  }

  /** Runs {@code sql}, and waits until the reader has its WAL. A compressor needs the switch. */
  private void addLoadSteps(PostgresClient client, String sql) {
    long[] endLsn = new long[1];
    addStep(() -> endLsn[0] = Lsn.parse(client.runSql(sql + "; select pg_switch_wal()")));
    steps.add(() -> caughtUpLsn >= endLsn[0]);
  }

  private void addStep(Runnable action) {
    steps.add(() -> {
      action.run();
      return true;
    });
  }

  private WalEnd follow(Duration errorTimeout) {
    try (var wal = new FollowedWal(() -> openWal(directory), this, errorTimeout)) {
      return wal.scanAndFollow(
          Lsn.NONE,
          record -> recordLsns.add(record.lsn()),
          () -> {
            if (!steps.isEmpty() && steps.element().getAsBoolean()) {
              steps.remove();
            }
          });
    }
  }

  private static ReadableWal openWal(Path path) {
    return WalOpener.open(List.of(path), SegmentFiles.LATEST_TIMELINE);
  }

  private static List<Long> readRecordLsns(Path path) {
    var lsns = new ArrayList<Long>();
    openWal(path).scan(Lsn.NONE, record -> lsns.add(record.lsn()));
    return lsns;
  }

  private void writeFile(String name) {
    writePrefix(name, FILES.get(name).length);
  }

  private void writePrefix(String name, int length) {
    FileIo.run(() -> Files.write(directory.resolve(name), Arrays.copyOf(FILES.get(name), length)));
  }
}
