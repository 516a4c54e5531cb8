package walsim.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.wal.MemoryWal.assertInputError;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimelineHistoryTest {
  private static final TimelineHistory SECOND = TimelineHistory.FIRST.forkAt(0x3000000);
  private static final TimelineHistory THIRD = SECOND.forkAt(0x50000A0);

  @TempDir Path directory;

  private Optional<TimelineHistory> readLatestHistory() {
    return HistoryFiles.readLatestHistory(FileIo.listDirectory(directory));
  }

  @ParameterizedTest
  @CsvSource({"0x2FFFFFF, 1", "0x3000000, 2", "0x500009F, 2", "0x50000A0, 3"})
  void switchPointBelongsToTheChildTimeline(long lsn, int timeline) {
    assertThat(THIRD.getTimelineAt(lsn)).isEqualTo(timeline);
  }

  @Test
  void endLsnIsMaxForLatestTimelineAndNoneForUnknownTimeline() {
    assertThat(IntStream.of(2, 3, 4).mapToLong(THIRD::getEndLsn))
        .containsExactly(0x50000A0L, Lsn.MAX, Lsn.NONE);
  }

  @Test
  void descendsFromRequiresEqualSwitchPoints() {
    assertThat(List.of(TimelineHistory.FIRST, SECOND, THIRD)).allMatch(THIRD::descendsFrom);
    assertThat(List.of(THIRD, TimelineHistory.FIRST.forkAt(0x3000008)))
        .noneMatch(SECOND::descendsFrom);
    assertThat(THIRD.truncateToTimeline(2)).isEqualTo(SECOND);
  }

  @Test
  void savesOneFileForEachTimelineButTheFirst() {
    assertThat(readLatestHistory()).isEmpty();
    HistoryFiles.save(THIRD, directory);

    String first = "1\t0/3000000\tno recovery target specified\n";
    assertThat(FileIo.listDirectory(directory)).hasSize(2);
    assertThat(directory.resolve("00000002.history")).hasContent(first);
    assertThat(directory.resolve("00000003.history"))
        .hasContent(first + "2\t0/50000A0\tno recovery target specified\n");
    assertThat(readLatestHistory()).contains(THIRD);
  }

  @Test
  void readsCommentsBlankLinesWindowsLineEndsAndSkippedTimelines() throws IOException {
    Files.writeString(
        directory.resolve("0000000A.history"),
        "\uFEFF# restored\r\n1\t0/3000000\tat restore point \"x\"\r\n\r\n7 1/a0\r\n");

    assertThat(readLatestHistory())
        .contains(
            new TimelineHistory(
                10,
                List.of(
                    new TimelineHistory.Ancestor(1, 0x3000000),
                    new TimelineHistory.Ancestor(7, 0x1000000A0L))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"two\t0/5", "2", "2\t5", "1\t0/5000000", "3\t0/5000000"})
  void invalidLineIsRejectedWithFileAndLineNumber(String line) throws IOException {
    Files.writeString(directory.resolve("00000003.history"), "1\t0/3000000\n" + line);

    assertInputError(() -> assertThat(readLatestHistory()).isPresent())
        .hasMessageContaining("00000003.history, line 2: expected");
  }

  @Test
  void forkOfTwoHistoriesIsTheEndOfTheirCommonWal() {
    assertThat(THIRD.findForkLsn(THIRD)).isEqualTo(Lsn.MAX);
    assertThat(THIRD.findForkLsn(SECOND)).isEqualTo(0x50000A0);
    assertThat(TimelineHistory.FIRST.findForkLsn(THIRD)).isEqualTo(0x3000000);
    assertThat(THIRD.findForkLsn(SECOND.forkAt(0x2000000))).isEqualTo(0x2000000);
    assertThat(SECOND.findForkLsn(TimelineHistory.FIRST.forkAt(0x3000000, 3))).isEqualTo(0x3000000);
  }
}
