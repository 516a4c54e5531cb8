package walsim.postgres;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import walsim.scenario.Scenario;
import walsim.sql.Statement;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.PostgresVersion;
import walsim.wal.WalLayout;
import walsim.wal.segment.PgControl;

/** A stopped cluster that each initial primary is copied from. It is deleted at JVM exit. */
public record TemplateCluster(
    Path dataDirectory,
    PostgresRelease release,
    boolean hasInjectionPoints,
    WalLayout layout,
    DataDirectoryPool pool) {
  private record Key(Path binDirectory, WalLayout layout) {}

  /** Small segments make copies and base backups fast. */
  private static final WalLayout SMALL_SEGMENTS = new WalLayout(1 << 20);

  /** A generated scenario fills none of these, so only its WAL switches archive or remove one. */
  private static final WalLayout MEDIUM_SEGMENTS = new WalLayout(4 << 20);

  public static final int OLDEST_VERSION = 14;
  private static final Map<Key, TemplateCluster> CACHE = new HashMap<>();

  /** The major version. */
  int version() {
    return release.major();
  }

  static TemplateCluster of(Path binDirectory) {
    return of(binDirectory, SMALL_SEGMENTS);
  }

  static TemplateCluster of(Path binDirectory, Scenario scenario) {
    return of(binDirectory, chooseLayout(scenario));
  }

  /** Returns walsim's segment size if {@code scenario} may limit WAL to a number of segments. */
  public static WalLayout chooseLayout(Scenario scenario) {
    boolean dependsOnSize =
        Stream.concat(
                scenario.listAllSettings().stream(),
                scenario.streamStatements().map(Statement::text))
            .anyMatch(text -> text.matches("(?is).*(max_wal_size|wal_keep_size)\\b(?!=0$).*"));
    if (dependsOnSize) {
      return WalLayout.DEFAULT;
    }
    boolean observesSegments =
        scenario.quiesces()
            && scenario.listAllSettings().stream()
                .anyMatch(setting -> setting.matches("(archive_mode|\\w*wal_keep_size)=.*"));
    return observesSegments ? MEDIUM_SEGMENTS : SMALL_SEGMENTS;
  }

  private static synchronized TemplateCluster of(Path binDirectory, WalLayout layout) {
    return CACHE.computeIfAbsent(
        new Key(binDirectory.toAbsolutePath(), layout), _ -> create(binDirectory, layout));
  }

  /** Keeps one database, to make copies and base backups fast. */
  private static TemplateCluster create(Path binDirectory, WalLayout layout) {
    var sandbox = new Sandbox(binDirectory);
    try {
      PostgresRelease release = detectRelease(sandbox, binDirectory);
      PostgresProcess server =
          sandbox.initdb("template", "--wal-segsize=" + (layout.segmentSize() >> 20));
      server
          .setParameter("fsync", "off")
          .setParameter("autovacuum", "off")
          .setParameter("wal_recycle", "off")
          .start();
      boolean hasInjectionPoints;
      String lastSegment;
      try (var connection = new SimpleQueryConnection(server, SimpleQueryConnection.DRIVER_NAME)) {
        hasInjectionPoints =
            !connection
                .queryRows("select 1 from pg_available_extensions where name = 'injection_points'")
                .isEmpty();
        if (hasInjectionPoints) {
          connection.execute("create extension injection_points");
        }
        DriverSql.PREPARE_TEMPLATE.format().lines().forEach(connection::execute);
        connection.execute("select pg_switch_wal()");
        lastSegment = connection.queryValue("select pg_walfile_name(pg_current_wal_insert_lsn())");
      }
      server.stop();
      // Every copy would include the segments that initdb has recycled.
      for (Path file : FileIo.listDirectory(server.dataDirectory().resolve("pg_wal"))) {
        if (Files.isRegularFile(file) && !file.endsWith(lastSegment)) {
          FileIo.deleteTree(file);
        }
      }
      sandbox.writeFile(server.dataDirectory().resolve(PostgresProcess.AUTO_CONF_FILE), "");
      return new TemplateCluster(
          server.dataDirectory(),
          release,
          hasInjectionPoints,
          layout,
          new DataDirectoryPool(sandbox, server.dataDirectory()));
    } catch (RuntimeException e) {
      sandbox.close();
      throw e;
    }
  }

  private static PostgresRelease detectRelease(Sandbox sandbox, Path binDirectory) {
    return PostgresRelease.parse(sandbox.run("postgres", "--version"))
        .filter(release -> release.major() >= OLDEST_VERSION)
        .orElseThrow(() ->
            new InputException(
                binDirectory + " does not contain PostgreSQL " + OLDEST_VERSION + " or later"));
  }

  /** Returns empty if the node has none, or if its build's catalog version is not its release's. */
  Optional<PgControl> findControlFile(PostgresNode node) {
    try {
      return Optional.of(
          PgControl.read(node.server().dataDirectory(), PostgresVersion.ofMajor(version())));
    } catch (InputException | UncheckedIOException _) {
      return Optional.empty();
    }
  }
}
