package walsim.bench;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.PostgresRecording;
import walsim.postgres.Sandbox;
import walsim.support.WalsimLauncher;

/** The fixtures that benchmarks share. Each is created on first use and deleted at JVM exit. */
final class BenchmarkFixtures {
  private static final Map<String, String> SETTINGS =
      Map.of("shared_buffers", "1GB", "synchronous_commit", "off");

  private final Map<WalWorkload, PostgresRecording> recorded = new EnumMap<>(WalWorkload.class);
  private final Map<WalWorkload, PostgresRecording> recordedOnNewer =
      new EnumMap<>(WalWorkload.class);
  private Sandbox sandbox;

  Sandbox getSandbox() {
    if (sandbox == null) {
      sandbox = new Sandbox(PostgresInstallation.getBinDirectory());
    }
    return sandbox;
  }

  PostgresRecording getWal(WalWorkload input) {
    return recorded.computeIfAbsent(
        input,
        key ->
            PostgresRecording.record(
                getSandbox(),
                key.label(),
                SETTINGS,
                key::prepare,
                PostgresClient::takeBaseBackup,
                key::run));
  }

  PostgresRecording getNewerWal(WalWorkload input) {
    return recordedOnNewer.computeIfAbsent(
        input,
        key ->
            PostgresRecording.record(
                new Sandbox(Path.of(System.getProperty("walsim.newerPostgres"))),
                key.label(),
                SETTINGS,
                key::prepare,
                PostgresClient::takeBackupByCopy,
                key::run));
  }

  /** Such as "3,100,000 records". */
  static String formatRecordCount(PostgresRecording real) {
    long records =
        WalsimLauncher.runForJson("dump", real.wal().directory(), "--stats")
            .getObject("records")
            .sumValues();
    return String.format(Locale.ROOT, "%,d records", records);
  }
}
