package walsim.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import walsim.postgres.PgBackRest;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresProcess;
import walsim.postgres.Sandbox;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/**
 * {@code walsim verify} on a pgBackRest repository, beside {@code pgbackrest restore} with one
 * process for each core and then PostgreSQL's recovery until it accepts connections.
 */
record VerifyBenchmark(String compression) implements Benchmark {
  private static final int SCALE = 40;

  @Override
  public String label() {
    return "verify-" + compression;
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    Sandbox sandbox = inputs.getSandbox();
    Path configuration = sandbox.directory().resolve(label() + ".conf");
    FileIo.run(
        () -> Files.writeString(configuration, "[global]\ncompress-type=" + compression + "\n"));
    var tool =
        new PgBackRest(
            sandbox, sandbox.directory().resolve(label() + "-repository"), configuration);
    recordRepository(sandbox, tool);
    JsonDocument checked =
        WalsimLauncher.runForJson("verify", tool.repository())
            .getObjects("backups")
            .getFirst()
            .getObject("checked");
    return new BenchmarkPair(
        (checked.getLong("bytes") >> 20)
            + " MB of files, "
            + (checked.getLong("walBytes") >> 20)
            + " MB of WAL",
        ProcessTimer.of(WalsimLauncher.buildCommand("verify", tool.repository())),
        "pgbackrest restore and recovery",
        () -> timeRestore(tool));
  }

  private void recordRepository(Sandbox sandbox, PgBackRest tool) {
    PostgresProcess primary =
        sandbox
            .initdb(label(), "--data-checksums")
            .setParameter("shared_buffers", "1GB")
            .setParameter("max_wal_size", "4GB")
            .setParameter("synchronous_commit", "off");
    var client = new PostgresClient(sandbox, primary.start());
    client.runPgbench("-i -I dtGvp -s " + SCALE);
    tool.runOn(primary, "stanza-create");
    primary.stop();
    tool.enableArchiving(primary).start();
    tool.runOn(primary, "backup", "--start-fast");
    client.runPgbench("-n -c 4 -t 10000 --random-seed 1");
    primary.stop();
    FileIo.deleteTree(primary.dataDirectory());
  }

  private double timeRestore(PgBackRest tool) {
    long start = System.nanoTime();
    PostgresProcess server =
        tool.restore(
            label() + "-restored",
            "--archive-mode=off",
            "--process-max=" + Runtime.getRuntime().availableProcessors());
    server.setParameter("hot_standby", "off").start();
    double seconds = ProcessTimer.getSecondsSince(start);
    server.crash();
    FileIo.deleteTree(server.dataDirectory());
    return seconds;
  }
}
