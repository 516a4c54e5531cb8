package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.ChildProcess;
import walsim.support.ClientPrograms;

/**
 * Three nodes under load for {@code walsim.soak} minutes, with pgbench clients on the primary and
 * the standby. Prints their memory and disk usage.
 */
@EnabledOnOs(OS.LINUX)
@EnabledIfSystemProperty(named = "walsim.soak", matches = "\\d+")
class SoakTest {
  private static final int SAMPLES = 30;

  /** Chronicle unmaps a file in the background, so a sample can find one that was just deleted. */
  private static final int MAX_DELETED_FILE_COUNT = 2;

  /**
   * Sizes are in MB.
   *
   * @param deletedFileCount the deleted files that the node has mapped or open, whose space {@code
   *     disk} omits
   */
  private record ResourceUsage(long heap, long resident, long disk, long deletedFileCount) {
    static ResourceUsage of(LiveNode node) {
      long pid = node.process().pid();
      String jcmd = System.getProperty("java.home") + "/bin/jcmd";
      return new ResourceUsage(
          readNumericOutput(jcmd + " " + pid + " GC.class_histogram | awk '/^Total/ {print $3}'")
              >> 20,
          readNumericOutput("awk '/^RssAnon/ {print $2}' /proc/" + pid + "/status") >> 10,
          readNumericOutput("du -sm '" + node.data() + "' | cut -f1"),
          readNumericOutput(
              "{ cat /proc/%d/maps; ls -l /proc/%d/fd; } | grep -o '%s/.* (deleted)' | sort -u | wc -l"
                  .formatted(pid, pid, node.data().getParent())));
    }

    private static long readNumericOutput(String command) {
      return Long.parseLong(
          ChildProcess.run(new ProcessBuilder("bash", "-c", command)).out().strip());
    }
  }

  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void memoryAndDiskUsageStayBounded(@TempDir Path root) {
    try (var nodes =
        new LiveNodeGroup(root, "--set=wal_keep_size=32MB", "--set=max_wal_size=32MB")) {
      LiveNode primary =
          nodes.startNode(
              "primary",
              "primary",
              "--workload=mixed",
              "--set=synchronous_standby_names=*",
              "--listen",
              root.resolve("primary"));
      List<LiveNode> all =
          List.of(
              primary,
              nodes.startFollower(
                  "standby",
                  "standby",
                  primary,
                  "--readers=1",
                  "--listen",
                  root.resolve("standby")),
              nodes.startFollower("subscriber", "subscriber", primary));
      var writers = new ClientPrograms(primary.data());
      var readers = new ClientPrograms(all.get(1).data());
      writers.awaitReady(primary.process());
      writers.runPgbench("--initialize", "--quiet");
      long sampleSeconds = TimeUnit.MINUTES.toSeconds(Long.getLong("walsim.soak")) / SAMPLES;
      var samples = new ArrayList<List<ResourceUsage>>();
      while (samples.size() < SAMPLES) {
        runClients(writers, readers, sampleSeconds);
        samples.add(all.stream().map(ResourceUsage::of).toList());
        System.out.println(
            LiveNode.getStatus(primary.data()).getString("endLsn") + " " + samples.getLast());
      }
      LiveNodeGroup.stopAndCompare(primary, all.get(1), all.get(2));

      for (int node = 0; node < all.size(); node++) {
        int index = node;
        List<ResourceUsage> nodeSamples =
            samples.stream().map(sample -> sample.get(index)).toList();
        assertBoundedGrowth(nodeSamples, ResourceUsage::heap, 8);
        assertBoundedGrowth(nodeSamples, ResourceUsage::resident, 32);
        assertBoundedGrowth(nodeSamples, ResourceUsage::disk, 64);
        assertThat(findMaximum(nodeSamples, ResourceUsage::deletedFileCount))
            .isLessThanOrEqualTo(MAX_DELETED_FILE_COUNT);
      }
    }
  }

  /** The readers reconnect for each transaction, and a recovery conflict may cancel them. */
  private static void runClients(ClientPrograms writers, ClientPrograms readers, long seconds) {
    try (var _ =
        new ChildProcess(readers.buildCommand("pgbench", "-nSC", "-c2", "-R200", "-T", seconds))) {
      // Without -n, pgbench first vacuums its small tables and truncates its history.
      writers.runPgbench("-Mprepared", "-c4", "-R500", "-T", seconds);
      writers.runPsql("vacuum pgbench_accounts");
    }
  }

  /** The first third of the samples is the warm-up period. */
  private static void assertBoundedGrowth(
      List<ResourceUsage> nodeSamples, ToLongFunction<ResourceUsage> measure, long tolerance) {
    assertThat(findMaximum(nodeSamples.subList(SAMPLES * 2 / 3, SAMPLES), measure))
        .as("%s", nodeSamples)
        .isLessThanOrEqualTo(
            findMaximum(nodeSamples.subList(0, SAMPLES * 2 / 3), measure) + tolerance);
  }

  private static long findMaximum(
      List<ResourceUsage> nodeSamples, ToLongFunction<ResourceUsage> measure) {
    return nodeSamples.stream().mapToLong(measure).max().orElseThrow();
  }
}
