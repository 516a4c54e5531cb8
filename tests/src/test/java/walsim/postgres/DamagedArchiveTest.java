package walsim.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.commands.InputErrorAssertions;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.Lsn;

/** Files that could pass for the end of the WAL, or hide some of it. */
class DamagedArchiveTest {
  private static final NavigableMap<String, byte[]> INTACT_FILES =
      new RecordedWalFixture(18).readFiles();
  private static final String HISTORY = "00000002.history";
  private static final String LAST = INTACT_FILES.lastKey();
  private static final String SECOND_LAST = INTACT_FILES.lowerKey(LAST);

  @TempDir Path root;
  private final NavigableMap<String, byte[]> files = new TreeMap<>(INTACT_FILES);

  enum Replacement {
    TRUNCATED,
    EMPTY,
    TOO_LONG,
    ZEROS,
    ERROR_PAGE,
    RANDOM_BYTES,
    EARLIER_SEGMENT
  }

  @ParameterizedTest
  @EnumSource
  void damagedNewestSegmentIsNamedByEveryCommand(Replacement replacement) {
    byte[] intact = files.get(LAST);
    files.put(
        LAST,
        switch (replacement) {
          case TRUNCATED -> Arrays.copyOf(intact, 300_000);
          case EMPTY -> new byte[0];
          case ZEROS -> new byte[intact.length];
          case TOO_LONG -> Arrays.copyOf(intact, intact.length + 1);
          case ERROR_PAGE -> "<html>404</html>".getBytes(UTF_8);
          case RANDOM_BYTES -> {
            byte[] noise = new byte[intact.length];
            new Random(1).nextBytes(noise);
            yield noise;
          }
          case EARLIER_SEGMENT -> files.get(SECOND_LAST);
        });

    assertRefused().contains(LAST);
    InputErrorAssertions.assertInputError(root, "conflicts", root).contains(LAST);
    CommandResult dump = InProcessWalsim.run("dump", root);
    assertThat(dump.exitCode()).isEqualTo(2);
    assertThat(dump.err()).contains(LAST);
  }

  @Test
  void swappedNewestSegmentsAreNamed() {
    files.put(LAST, files.put(SECOND_LAST, files.get(LAST)));

    assertRefused().contains(SECOND_LAST, "belongs");
  }

  @Test
  void segmentTruncatedAfterTheTargetIsStillRefused() {
    String first = files.firstKey();
    files.put(first, Arrays.copyOf(files.get(first), 900_000));

    InputErrorAssertions.assertInputError(
            root, "replay", RecordedWalFixture.writeFiles(files, root), "--until", "0/901000")
        .contains(first + " has 900000 bytes");
  }

  @ParameterizedTest
  @ValueSource(strings = {".lzo", ".gpg", ".bak"})
  void newestSegmentWithAnUnknownSuffixIsNamed(String suffix) {
    files.put(LAST + suffix, files.remove(LAST));

    assertRefused().contains(LAST + suffix, "unknown suffix \"" + suffix);
  }

  @Test
  void archiveInAnUnknownFormatIsNamed() {
    INTACT_FILES.keySet().forEach(name -> files.put(name + ".lzo", files.remove(name)));
    files.put(HISTORY, files.remove(HISTORY + ".lzo"));

    assertRefused().contains("unknown suffix \".lzo");
  }

  @Test
  void partialSegmentBeforeLaterOnesIsNamed() {
    files.put(SECOND_LAST + ".partial", files.remove(SECOND_LAST));

    assertRefused().contains(SECOND_LAST + ".partial is partial");
  }

  @Test
  void copiesOfASegmentThatDifferAreBothNamed() {
    byte[] copy = files.get(SECOND_LAST).clone();
    files.put(SECOND_LAST + ".gz", copy);
    InProcessWalsim.runForJson("replay", RecordedWalFixture.writeFiles(files, root));
    copy[copy.length - 1]++;

    assertRefused().contains(SECOND_LAST + " and ", SECOND_LAST + ".gz differ");
  }

  @Test
  void historyFileWithoutASegmentIsRefusedWithTheTimelineToGive() {
    files.put("00000003.history", "1\t0/A00000\tbefore a test restore\n".getBytes(UTF_8));

    assertRefused().contains("00000003.history", "--timeline 2");
    assertThat(
            InProcessWalsim.runForJson("replay", root, "--timeline=2")
                .getObject("wal")
                .getObjects("forks"))
        .extracting(fork -> fork.getString("timeline") + " " + fork.getString("followed"))
        .containsExactly("2 true", "3 false");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 5, 7, 9})
  void truncatedHistoryFileIsRefusedWithTheTimelineToGive(int length) {
    files.put(HISTORY, Arrays.copyOf(files.get(HISTORY), length));

    assertRefused().contains(HISTORY, "--timeline 1");
    InProcessWalsim.runForJson("replay", root, "--timeline=1");
  }

  @Test
  void historyFileWithAnotherLsnInTheSamePageIsRefused() {
    String[] fields = new String(files.get(HISTORY), UTF_8).split("\t", 0);
    String laterLsn = Lsn.format(Lsn.parse(fields[1]) + 8);
    files.put(HISTORY, ("1\t" + laterLsn + "\tedited\n").getBytes(UTF_8));

    assertRefused().contains("switches from timeline 1 to 2", HISTORY);
  }

  @Test
  void gapInTheNumbersOfHistoryFilesIsRefused() {
    files.put("00000004.history", "1\t0/A00000\tno recovery target specified\n".getBytes(UTF_8));
    files.put("00000004000000000000000A", files.get("00000001000000000000000A"));

    assertRefused().contains("lacks 00000003.history", "--timeline 4 or --timeline 2");
  }

  @Test
  void missingFirstSegmentOfATimelineIsNamed() {
    String name = files.higherKey(HISTORY);
    files.remove(name);

    assertRefused().contains("segment " + name + " is missing");
  }

  @Test
  void repositoryWithTwoClustersListsBothDirectories() {
    RecordedWalFixture.writeFiles(
        new RecordedWalFixture(15).readFiles(), root.resolve("archive/main/15-1/0000000100000000"));
    RecordedWalFixture.writeFiles(files, root.resolve("archive/main/18-2"));

    InputErrorAssertions.assertInputError(root, "replay", root).contains("main/15-1", "main/18-2");
  }

  @Test
  void summaryNamesTheEndTheForkAndEachIgnoredFile() {
    String fork = new String(files.get(HISTORY), UTF_8).split("\t", 0)[1];
    files.put("old-" + LAST, files.remove(LAST));
    RecordedWalFixture.writeFiles(files, root);

    for (List<Object> command :
        List.<List<Object>>of(
            List.of("replay", root),
            List.of("conflicts", root),
            List.of("dump", root, "--stats"))) {
      JsonDocument wal = InProcessWalsim.runForJson(command.toArray()).getObject("wal");
      assertThat(wal.fields())
          .containsEntry("timeline", 2)
          .containsEntry("endReason", "NO_NEXT_SEGMENT")
          .containsEntry("endSegment", LAST)
          .containsEntry("ignoredFiles", List.of(root.resolve("old-" + LAST).toString()));
      assertThat(wal.getObjects("forks"))
          .extracting(each -> each.getString("lsn"))
          .containsExactly(fork);
      assertThat(InProcessWalsim.run(command.toArray()).out())
          .contains("no segment " + LAST, fork, "old-");
    }
  }

  @Test
  void dumpEndPastTheWalIsAnError() {
    InputErrorAssertions.assertInputError(
            root, "dump", RecordedWalFixture.writeFiles(files, root), "--stats", "--end=FF/0")
        .contains("--end FF/0 was not reached");
  }

  /** Root may read anything, so as root the command runs without that capability. */
  @Test
  void unreadableDirectoryIsReportedAsThat() throws IOException {
    Path directory = RecordedWalFixture.writeFiles(files, root.resolve("archive/wals"));
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("---------"));
    for (Path named : List.of(directory, root)) {
      ProcessBuilder command = WalsimLauncher.buildCommand("replay", named);
      if (Files.isReadable(directory)) {
        var words =
            new ArrayList<>(List.of("setpriv", "--bounding-set=-dac_override,-dac_read_search"));
        words.addAll(command.command());
        command.command(words);
      }

      InputErrorAssertions.assertInputError(ChildProcess.run(command))
          .contains(directory.toString(), "permission denied");
    }
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
  }

  private AbstractStringAssert<?> assertRefused() {
    return InputErrorAssertions.assertInputError(
        root, "replay", RecordedWalFixture.writeFiles(files, root));
  }
}
