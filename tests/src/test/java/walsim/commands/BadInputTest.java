package walsim.commands;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static walsim.commands.InputErrorAssertions.assertInputError;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/** Directories and WAL that are missing, not a node's, locked or corrupted. */
class BadInputTest {
  @TempDir Path root;
  private Path node;
  private Path other;

  /** A rejected command must create neither this path nor its parent. */
  private Path uncreatedPath;

  @BeforeEach
  void resolveDirectories() {
    node = root.resolve("node");
    other = root.resolve("other");
    uncreatedPath = root.resolve("new/fresh");
  }

  @Test
  void missingDirectoryIsRejected() {
    String missing = node + " does not exist";
    assertInputError(WalsimLauncher.run("status", "--data", node)).contains(missing);
    assertInputError(root, "promote", "--data", node).contains(missing);
    assertInputError(root, "replay", node, "--write-pages", uncreatedPath).contains(missing);
    assertInputError(root, "dump", node).contains(missing);
    assertInputError(root, "export", node, uncreatedPath).contains(missing);
    assertInputError(
            root,
            "standby",
            "--data",
            uncreatedPath,
            "--follow",
            node,
            "--set=walsim.upstream_timeout=0")
        .contains(missing);
    assertInputError(root, "standby", "--data", uncreatedPath).contains("needs --follow");
  }

  @Test
  void directoryWithoutAControlFileIsRejected() throws IOException {
    Path foreign = Files.createDirectory(root.resolve("primary"));
    Files.writeString(foreign.resolve("thesis.txt"), "years of work");
    String notANode = foreign + " is not a walsim node directory";

    for (String command : List.of("primary", "status", "promote")) {
      assertInputError(root, command, "--data", foreign).contains(notANode);
    }
    assertInputError(root, "standby", "--data", foreign, "--follow", node).contains(notANode);
    assertInputError(root, "standby", "--data", uncreatedPath, "--follow", foreign)
        .contains(notANode);
    assertInputError(root, "export", foreign, uncreatedPath).contains(notANode);
    assertInputError(root, "replay", foreign).contains("holds no WAL");
    assertInputError(root, "failover", "--data", root).contains("is not an empty directory");
  }

  @Test
  void lockedDirectoryIsRejected() {
    runPrimary(other);
    try (var owner = LiveNode.startPrimary(node, "--workload=idle")) {
      owner.awaitStatus(status -> status.getBoolean("open"));

      assertInputError(InProcessWalsim.run("primary", "--data", node))
          .contains("in use by another");
      assertInputError(InProcessWalsim.run("standby", "--data", node, "--follow", other))
          .contains("in use by another");
      assertInputError(InProcessWalsim.run("replay", node, "--base", node)).contains("is running");

      JsonDocument last = owner.stop();
      assertThat(InProcessWalsim.runForJson("dump", node, "--stats").getObject("records"))
          .isEqualTo(last.getObject("records"));
    }
  }

  @Test
  void commandForAnotherRoleIsRejected() throws IOException {
    runPrimary(node);
    runStandby(other, node);

    assertInputError(root, "primary", "--data", other).contains("is a standby");
    assertInputError(root, "standby", "--data", node, "--follow", other).contains("is a primary");
    assertInputError(root, "promote", "--data", other).contains("is not running");
    Path alias = Files.createSymbolicLink(root.resolve("alias"), other);
    assertInputError(root, "standby", "--data", other, "--follow", alias).contains("one directory");
  }

  @Test
  void walWithAnotherSystemIdIsRejected() throws IOException {
    String localSystem = "system " + runPrimary(node).getString("systemId");
    String otherSystem = "system " + runPrimary(other).getString("systemId");
    Path standby = root.resolve("standby");
    runStandby(standby, node);

    assertInputError(root, "standby", "--data", standby, "--follow", other)
        .contains(localSystem, otherSystem);
    assertInputError(root, "replay", other, "--base", node).contains(localSystem, otherSystem);
    FileIo.deleteTree(node.resolve("wal"));
    Files.move(other.resolve("wal"), node.resolve("wal"));
    assertInputError(root, "primary", "--data", node).contains(localSystem, otherSystem);
  }

  @Test
  void queueWithAnInvalidCrcIsRejected() throws IOException {
    runPrimary(node);
    runStandby(other, node);
    long systemId = Long.parseUnsignedLong(runPrimary(node).getString("systemId"));
    Path file = listQueueFiles().get(1);
    // Each excerpt header contains the system id, and the batch begins 32 bytes after it.
    byte[] id = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(systemId).array();
    flipByte(file, Files.readString(file, ISO_8859_1).lastIndexOf(new String(id, ISO_8859_1)) + 40);

    assertInputError(root, "primary", "--data", node).contains("wrong CRC");
    assertInputError(root, "standby", "--data", other, "--follow", node).contains("wrong CRC");
    assertWalCommandsReject("wrong CRC");
  }

  @Test
  void queueWithAGapIsRejected() throws IOException {
    String from = runPrimary(node).getString("endLsn");
    String to = runPrimary(node).getString("endLsn");
    runPrimary(node);
    Files.delete(listQueueFiles().get(1));

    assertWalCommandsReject("has a gap at " + from + ", and continues at " + to);
  }

  @Test
  void segmentWithAnInvalidCrcIsRejected() throws IOException {
    runPrimary(node);
    InProcessWalsim.runForJson("export", node, other);
    JsonDocument record =
        WalsimLauncher.parse(
            InProcessWalsim.run("dump", other, "--json").out().lines().toList().get(3));
    flipByte(other.resolve("000000010000000000000010"), (record.getLsn("lsn") & 0xFF_FFFF) + 4);

    assertInputError(root, "replay", other, "--write-pages", uncreatedPath)
        .contains(record.getString("lsn"));
  }

  @Test
  void emptyHistoryFileIsRejected() throws IOException {
    runPrimary(node);
    Files.createFile(node.resolve("wal/00000002.history"));

    assertWalCommandsReject("00000002.history is empty");
  }

  @Test
  void corruptedControlFileIsRejected() throws IOException {
    runPrimary(node);
    flipByte(node.resolve("walsim.control"), 30);

    for (String command : List.of("primary", "status")) {
      assertInputError(root, command, "--data", node).contains("walsim.control has a wrong CRC");
    }
  }

  @Test
  void rangeOutsideTheWalAndOutputInsideItAreRejected() {
    runPrimary(node);

    assertInputError(root, "replay", node, "--from=F/0").contains("no record at or after F/0");
    assertInputError(root, "replay", node, "--until=0/1").contains("before the first record");
    assertInputError(root, "export", node, node.resolve("out"))
        .contains("never writes to its inputs");
  }

  @Test
  void acknowledgedCommitsThatTheWalLacksAreAFailedCheck() throws IOException {
    InProcessWalsim.runForJson("primary", "--data", node, "--duration=0", "--workload=idle");
    runPrimary(other);
    Files.copy(
        FileIo.listDirectory(other.resolve("ledger")).get(0),
        FileIo.listDirectory(node.resolve("ledger")).get(0),
        StandardCopyOption.REPLACE_EXISTING);

    CommandResult result =
        InProcessWalsim.run("primary", "--data", node, "--duration=0", "--workload=idle");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.out()).contains("was acknowledged as committed, but that outcome was lost");
  }

  private void assertWalCommandsReject(String cause) {
    assertInputError(root, "replay", node, "--write-pages", uncreatedPath).contains(cause);
    assertInputError(root, "dump", node, "--stats").contains(cause);
    assertInputError(root, "export", node, uncreatedPath).contains(cause);
    assertInputError(root, "standby", "--data", uncreatedPath, "--follow", node).contains(cause);
  }

  /** Each run writes a queue file of its own. */
  private static JsonDocument runPrimary(Path data) {
    return InProcessWalsim.runForJson(
        "primary", "--data", data, "--duration=0", "--workload=prepared");
  }

  private static void runStandby(Path data, Path upstream) {
    InProcessWalsim.runForJson("standby", "--data", data, "--follow", upstream, "--duration=0");
  }

  private List<Path> listQueueFiles() {
    return FileIo.listDirectory(node.resolve("wal")).stream()
        .filter(file -> file.toString().endsWith(".cq4"))
        .toList();
  }

  private static void flipByte(Path path, long position) throws IOException {
    try (var file = new RandomAccessFile(path.toFile(), "rw")) {
      file.seek(position);
      int value = file.read();
      file.seek(position);
      file.write(~value);
    }
  }
}
