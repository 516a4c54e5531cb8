package walsim.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.xz.XZCompressorOutputStream;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.segment.SegmentFile;

/**
 * Loads a real primary of each version, compares walsim's pages with a real standby's, and saves
 * what {@link RecordingsTest} needs to repeat that with no server.
 */
final class FixtureRecorder {
  /**
   * Between them, the plans cover each setting that changes the WAL.
   *
   * @param extraLoad runs on the first timeline, after the load that all versions share
   */
  private record Plan(
      int version,
      String initdb,
      String walLevel,
      String compression,
      Consumer<FixtureRecorder> extraLoad,
      Output output) {
    Plan(int version, String initdb, String walLevel, String compression) {
      this(version, initdb, walLevel, compression, _ -> {}, Output.RECORDING);
    }
  }

  /** What is saved after the pages have been compared. */
  private enum Output {
    NONE,
    RECORDING,
    /** Also the output of the server's own pg_waldump. Without that program, nothing is saved. */
    RECORDING_AND_LISTING
  }

  private static final List<Plan> PLANS =
      List.of(
          new Plan(14, "--wal-segsize=1", "replica", "on"),
          new Plan(15, "--wal-segsize=2 --data-checksums", "logical", "off"),
          new Plan(16, "--wal-segsize=16", "logical", "off"),
          new Plan(17, "--wal-segsize=32", "replica", "pglz"),
          new Plan(18, "--wal-segsize=1 --data-checksums", "logical", "off"),
          new Plan(
              19,
              "--wal-segsize=1 --no-data-checksums",
              "replica",
              "off",
              FixtureRecorder::loadVersion19,
              Output.RECORDING_AND_LISTING),
          new Plan(
              19,
              "--wal-segsize=1 --data-checksums",
              "logical",
              "on",
              FixtureRecorder::loadVersion19,
              Output.NONE));

  /** Too much WAL to keep, so it is only compared. */
  private static final String DATABASES =
      """
      create database copied template template0;
      create database dropped;
      drop database dropped;
      vacuum full pg_class;
      \\connect copied
      create table t as select generate_series(1, 1000) n;
      vacuum freeze;
      """;

  private static final String STARTUP_FILES =
      "PG_VERSION|global/(pg_control|pg_filenode.map|1262)|(pg_xact|pg_multixact/\\w+)/\\d+";

  private final Sandbox sandbox;
  private final PostgresProcess primary;
  private final PostgresProcess base;
  private final PostgresClient client;
  private final Properties properties = new Properties();
  private final List<String> otherIndexes = new ArrayList<>();

  private FixtureRecorder(Sandbox sandbox, Plan plan) {
    this.sandbox = sandbox;
    this.primary =
        sandbox
            .initdb("primary", plan.initdb.split(" "))
            .setParameter("fsync", "off")
            .setParameter("autovacuum", "off")
            .setParameter("wal_level", plan.walLevel)
            .setParameter("wal_compression", plan.compression)
            .setParameter("max_wal_size", "10GB")
            .setParameter("wal_keep_size", "10GB")
            .setParameter("wal_recycle", "off")
            .setParameter("allow_in_place_tablespaces", "on")
            .setParameter("max_prepared_transactions", 5);
    this.client = new PostgresClient(sandbox, primary.start());
    client.runSql("select pg_switch_wal()");
    primary.stop();
    this.base = primary.copy("base");
  }

  /** The arguments are the servers' directory, the output directory, and optionally one version. */
  public static void main(String[] arguments) throws IOException {
    for (Plan plan : PLANS) {
      String version = Integer.toString(plan.version);
      if (arguments.length < 3 || arguments[2].equals(version)) {
        runPlan(plan, Path.of(arguments[0], version, "bin"), Path.of(arguments[1], version));
      }
    }
  }

  private static void runPlan(Plan plan, Path bin, Path outputDirectory) throws IOException {
    if (!Files.isDirectory(bin)) {
      System.out.printf("%d: not checked, because %s does not exist%n", plan.version, bin);
      return;
    }
    try (var sandbox = new Sandbox(bin)) {
      var recorder = new FixtureRecorder(sandbox, plan);
      recorder.runInitialLoad(plan);
      RelationFiles standby = recorder.compareWithStandby("small");
      switch (plan.output) {
        case NONE -> {}
        case RECORDING -> recorder.saveRecording(standby, outputDirectory);
        case RECORDING_AND_LISTING -> {
          if (Files.isExecutable(bin.resolve("pg_waldump"))) {
            recorder.saveRecording(standby, outputDirectory);
            recorder.saveListing(outputDirectory);
          } else {
            System.out.printf("%s has no pg_waldump, so %s is unchanged%n", bin, outputDirectory);
          }
        }
      }
      recorder.runLargeLoad();
      System.out.printf(
          "%d (%s): %d relation files equal a real standby's%n",
          plan.version, plan.initdb, recorder.compareWithStandby("large").files().size());
    }
  }

  private void runInitialLoad(Plan plan) {
    primary.start();
    recordProperty("startLsn", "select checkpoint_lsn from pg_control_checkpoint()");
    properties.setProperty(
        "firstSegment", client.runSql("select redo_wal_file from pg_control_checkpoint()"));
    client.runScriptResource("delete-and-vacuum.sql");
    plan.extraLoad.accept(this);
    primary.stop();
    primary.setParameter("max_connections", 120).enableStandbyMode().start();
    client.runSql("select pg_promote()");
    client.runScriptResource("new-timeline.sql");
    recordProperty("preparedXid", "select transaction from pg_prepared_xacts");
    recordProperty("lockedRelation", "select 'repeats'::regclass::oid");
    client
        .runSql("select pg_relation_filepath(oid) from pg_class where relname ~ '^spaced_.*idx'")
        .lines()
        .forEach(otherIndexes::add);
    stopPrimary();
  }

  private void loadVersion19() {
    client.runScriptResource("version-19.sql");
    loseContinuation();
  }

  /** Crashes the primary, and removes the segment that has the end of its last record. */
  private void loseContinuation() {
    String lastSegment =
        client.runSql(
            """
            select pg_walfile_name(pg_logical_emit_message(false, 'lost', repeat('x', setting::int), true))
              from pg_settings where name = 'wal_segment_size'
            """);
    primary.crash();
    FileIo.deleteTree(primary.dataDirectory().resolve("pg_wal").resolve(lastSegment));
    primary.start();
  }

  private void runLargeLoad() {
    primary.start();
    client.runSql("commit prepared 'in doubt';" + DATABASES);
    client.runPgbench("-i");
    client.runPgbench("-c 4 -t 2000");
    stopPrimary();
  }

  private void stopPrimary() {
    recordProperty("lastLsn", "checkpoint; select checkpoint_lsn from pg_control_checkpoint()");
    primary.stop();
  }

  private void recordProperty(String name, String query) {
    properties.setProperty(name, client.runSql(query));
  }

  /** Returns the real standby's files, or fails. */
  private RelationFiles compareWithStandby(String name) {
    Path wal = primary.dataDirectory().resolve("pg_wal");
    PostgresProcess standby = base.copy(name).setParameter("max_connections", 120);
    new SegmentDirectory(sandbox, wal).replayOn(standby, properties.getProperty("lastLsn"));
    RelationFiles expected = RelationFiles.findIn(standby.dataDirectory()).without(otherIndexes);
    for (int readerCount : List.of(0, 2)) {
      Path pages = sandbox.directory().resolve(name + "-pages-" + readerCount);
      WalsimLauncher.runForJson(
          "replay",
          wal,
          "--base",
          base.dataDirectory(),
          "--write-pages",
          pages,
          "--readers",
          readerCount);
      assertThat(expected.listDifferences(RelationFiles.findIn(base.dataDirectory(), pages)))
          .isEmpty();
      assertThat(RelationFiles.findIn(pages).listDifferences(expected)).isEmpty();
    }
    return expected;
  }

  /** Saves pg_waldump's lines from the base's checkpoint on. */
  private void saveListing(Path directory) throws IOException {
    String firstRecord = "lsn: " + properties.getProperty("startLsn") + ",";
    String listing =
        new SegmentDirectory(sandbox, primary.dataDirectory().resolve("pg_wal"))
            .readWaldumpLines().stream()
                .dropWhile(line -> !line.contains(firstRecord))
                .collect(joining("\n", "", "\n"));
    try (var out =
        new XZCompressorOutputStream(
            Files.newOutputStream(directory.resolve(RecordedWalFixture.LISTING)))) {
      out.write(listing.getBytes(UTF_8));
    }
  }

  /**
   * Saves the files that recovery reads: those that a start needs, the relations that the WAL
   * changes, and {@code pg_database} as a sample of checksums.
   */
  private void saveBase(Path directory) throws IOException {
    Set<String> changed =
        RelationFiles.findIn(sandbox.directory().resolve("small-pages-0")).files().keySet();
    try (Stream<Path> entries = Files.walk(base.dataDirectory())) {
      for (Path entry : entries.toList()) {
        String path = base.dataDirectory().relativize(entry).toString();
        Path copy = directory.resolve(path);
        if (Files.isDirectory(entry) && !path.matches("(base/|pg_wal).*")) {
          // Git does not store an empty directory.
          Files.createFile(Files.createDirectories(copy).resolve(".gitkeep"));
        } else if (changed.contains(path) || path.matches(STARTUP_FILES)) {
          Files.createDirectories(copy.getParent());
          Files.write(copy, Files.readAllBytes(entry));
        }
      }
    }
  }

  private void saveRecording(RelationFiles standby, Path directory) throws IOException {
    FileIo.deleteTree(directory);
    saveBase(directory.resolve("base"));
    Path wal = Files.createDirectory(directory.resolve("wal"));
    for (Path file : FileIo.listDirectory(primary.dataDirectory().resolve("pg_wal"))) {
      String name = file.getFileName().toString();
      if (name.endsWith(".history")) {
        Files.write(wal.resolve(name), Files.readAllBytes(file));
      } else if (SegmentFile.of(file) != null
          && name.compareTo(properties.getProperty("firstSegment")) >= 0) {
        try (var out =
            new XZCompressorOutputStream(Files.newOutputStream(wal.resolve(name + ".xz")))) {
          Files.copy(file, out);
        }
      }
    }
    Files.write(
        directory.resolve("pages.txt"),
        standby.computeDigestsAfter(Lsn.parse(properties.getProperty("startLsn"))));
    Files.write(
        directory.resolve("facts.properties"),
        properties.entrySet().stream().map(Object::toString).sorted().toList());
  }
}
