package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.WalsimLauncher;

/** Tests {@code scenario --live}. */
class LiveScenarioTest {
  @Test
  void failoverRunsOnChildJvmsUpToTheFirstUnmetExpectation(@TempDir Path directory)
      throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("failover.yaml"),
            """
            sessions: {writer: primary, reader: standby, admin: standby}
            steps:
              - writer: create table t (n int); insert into t values (1), (2)
              - writer: begin; lock table t; delete from t where n = 2; prepare transaction 'p'
              - catch-up: standby
              - reader: select count(*) from t
                expect: waits
              - crash: primary
              - promote: standby
              - expect-log: {standby: selected new timeline ID}
              - admin: commit prepared 'p'
              - await: reader
                expect: {rows: [[2]]}
            """);

    CommandResult result = WalsimLauncher.run("scenario", file, "--live");

    assertThat(result.out())
        .contains("... waits for a lock")
        .contains("line 12 (await: reader) expected rows [[2]], but got rows [[1]]");
  }

  @Test
  void scenarioThatNeedsTheSimulatorIsSkipped() {
    assertThat(
            InProcessWalsim.run("scenario", "unlink-page-backward-scan/pinned-on-target", "--live")
                .out())
        .contains("only the simulator can hold an actor");
  }
}
