package walsim.postgres;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** A base backup of a real primary, and the WAL that it wrote from then until it shut down. */
public record PostgresRecording(PostgresProcess base, SegmentDirectory wal) {
  static PostgresRecording record(
      Sandbox sandbox,
      String name,
      Map<String, String> settings,
      Consumer<PostgresClient> prepare,
      Consumer<PostgresClient> load) {
    return record(sandbox, name, settings, prepare, PostgresClient::takeBaseBackup, load);
  }

  /** Runs {@code prepare} before the backup, and {@code load} after it. */
  public static PostgresRecording record(
      Sandbox sandbox,
      String name,
      Map<String, String> settings,
      Consumer<PostgresClient> prepare,
      BiFunction<PostgresClient, String, PostgresProcess> backup,
      Consumer<PostgresClient> load) {
    PostgresProcess primary = initPrimary(sandbox, name);
    settings.forEach(primary::setParameter);
    var client = new PostgresClient(sandbox, primary.start());
    prepare.accept(client);
    PostgresProcess base = backup.apply(client, name + "-base");
    load.accept(client);
    primary.stop();
    var wal = new SegmentDirectory(sandbox, primary.dataDirectory().resolve("pg_wal"));
    wal.removeSegmentsBefore(base.dataDirectory());
    return new PostgresRecording(base, wal);
  }

  /** Creates a stopped primary that keeps its WAL, and has no autovacuum or timed checkpoints. */
  static PostgresProcess initPrimary(Sandbox sandbox, String name, String... initdbOptions) {
    return sandbox
        .initdb(name, initdbOptions)
        .setParameter("fsync", "off")
        .setParameter("autovacuum", "off")
        .setParameter("checkpoint_timeout", "1d")
        .setParameter("max_wal_size", "100GB")
        .setParameter("wal_keep_size", "100GB")
        .setParameter("wal_recycle", "off")
        .setParameter("max_prepared_transactions", 5);
  }

  /** The files of a real standby that has replayed it all. The first call runs that standby. */
  RelationFiles getStandbyRelations() {
    String name = base.dataDirectory().getFileName() + "-standby";
    Path data = base.dataDirectory().resolveSibling(name);
    if (!Files.exists(data)) {
      wal.replayOn(base.copy(name));
    }
    return RelationFiles.findIn(data);
  }
}
