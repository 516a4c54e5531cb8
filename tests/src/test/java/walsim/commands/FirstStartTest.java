package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.commands.InputErrorAssertions.assertInputError;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/** A node's first start makes a private directory, or else leaves nothing behind. */
class FirstStartTest {
  @TempDir Path root;
  private Path primary;
  private Path missing;
  private Path empty;

  @BeforeEach
  void createPrimary() throws IOException {
    primary = root.resolve("primary");
    missing = root.resolve("parent/missing");
    empty = Files.createDirectory(root.resolve("empty"));
    Files.setPosixFilePermissions(empty, PosixFilePermissions.fromString("rwxr-xr-x"));
    InProcessWalsim.runForJson("primary", "--data", primary, "--workload=idle", "--duration=0");
  }

  @Test
  void newNodeDirectoryIsAccessibleToItsOwnerOnly() throws IOException {
    InProcessWalsim.runForJson("standby", "--data", empty, "--follow", primary, "--duration=0");
    InProcessWalsim.runForJson(
        "subscriber", "--data", missing, "--follow", primary, "--duration=0");

    for (Path node : List.of(primary, empty, missing)) {
      assertThat(readMode(node)).as(node.toString()).isEqualTo("rwx------");
    }
  }

  @Test
  void standbyWithLowerLimitsLeavesNothing() throws IOException {
    for (Path data : List.of(missing, empty)) {
      assertInputError(
              root, "standby", "--data", data, "--follow", primary, "--set=max_connections=50")
          .contains("max_connections is 50");
    }
    assertThat(readMode(empty)).isEqualTo("rwxr-xr-x");
  }

  /** A file in place of the directory denies access to every user, root included. */
  @Test
  void followerThatCannotWriteToItsUpstreamLeavesNothing() throws IOException {
    FileIo.deleteTree(primary.resolve("followers"));
    Files.createFile(primary.resolve("followers"));

    for (String command : List.of("standby", "subscriber")) {
      CommandResult result = WalsimLauncher.run(command, "--data", missing, "--follow", primary);

      assertThat(result.exitCode()).isEqualTo(2);
      assertThat(result.err()).contains("followers is not a directory");
      assertThat(missing.getParent()).doesNotExist();
    }
  }

  @Test
  void subscriberOfAPublisherWithNoTableLeavesNothing() {
    try (var publisher = LiveNode.startPrimary(primary, "--workload=idle")) {
      CommandResult result =
          WalsimLauncher.run("subscriber", "--data", missing, "--follow", publisher.data());

      assertThat(result.exitCode()).isEqualTo(2);
      assertThat(result.err()).contains("publishes nothing");
      assertThat(missing.getParent()).doesNotExist();
      assertThat(primary.resolve("followers")).isEmptyDirectory();
    }
  }

  @Test
  void nodeWithTooLittleFreeSpaceLeavesNothing() {
    String threshold = "--set=walsim.min_free_space=1000TB";

    assertInputError(root, "primary", "--data", missing, threshold).contains("wal_keep_size");
    for (String command : List.of("standby", "subscriber")) {
      assertInputError(root, command, "--data", missing, "--follow", primary, threshold)
          .contains("walsim.min_free_space");
    }
  }

  private static String readMode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
