package walsim.postgres;

import java.nio.file.Files;
import java.nio.file.Path;
import walsim.wal.FileIo;

/** Moves a running server's transaction ids and multixacts to just before their wraparound. */
final class XidWraparound {
  private static final long SLRU_FILE_SIZE = 256 << 10;
  private static final long WRAPAROUND = 1L << 32;

  private XidWraparound() {}

  /**
   * Drops the template databases, freezes every row and restarts the server. It leaves the counters
   * unchanged if the installation in {@code bin} has no pg_resetwal.
   */
  static void approachWraparound(PostgresClient client, Path bin) {
    client.runSql(
        """
        alter database template0 is_template false;
        alter database template1 is_template false;
        drop database template0;
        drop database template1;
        """);
    if (Files.exists(bin.resolve("pg_resetwal"))) {
      for (long next : new long[] {1_500_000_000L, 3_000_000_000L, WRAPAROUND - 120}) {
        client.runSql("vacuum freeze");
        advanceCounters(client, next);
      }
    }
  }

  /** Sets the next xid, multixact id and member offset, and creates the files that hold them. */
  private static void advanceCounters(PostgresClient client, long next) {
    boolean hasLongOffsets = client.readMajorVersion() >= 19;
    client.server().stop();
    long multiXact = next - next % 2048 + 2048 - 60;
    long oldest = Math.max(1, next - 1_500_000_000L);
    long memberFile = (WRAPAROUND - 200) / (1636 * 32);
    createZeroFile(client, "pg_xact/%04X".formatted(next / (4 * SLRU_FILE_SIZE)));
    createZeroFile(
        client,
        "pg_multixact/offsets/%04X"
            .formatted(multiXact * (hasLongOffsets ? 8 : 4) / SLRU_FILE_SIZE));
    createZeroFile(
        client,
        "pg_multixact/members/" + (hasLongOffsets ? "%015X" : "%04X").formatted(memberFile));
    client
        .sandbox()
        .run(
            "pg_resetwal",
            "-x" + next,
            "-u" + Math.max(3, oldest),
            "-m" + multiXact + "," + multiXact,
            "-O" + (WRAPAROUND - 200),
            client.server().dataDirectory());
    client.server().start();
  }

  private static void createZeroFile(PostgresClient client, String path) {
    Path file = client.server().dataDirectory().resolve(path);
    client
        .sandbox()
        .chownToServerUser(FileIo.call(() -> Files.write(file, new byte[(int) SLRU_FILE_SIZE])));
  }
}
