package walsim.bench;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.server.live.ControlRequest;
import walsim.server.live.NodeDirectory;
import walsim.support.ChildProcess;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/**
 * From the request to promote a standby, whose primary has died under load, to its first commit.
 */
record PromotionBenchmark() implements Benchmark {
  private static final int CLIENTS = 4;
  private static final int RATE = 2000;
  private static final int LOAD_SECONDS = 3;

  @Override
  public String label() {
    return "promotion";
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    return new BenchmarkPair(
        "To the first commit", () -> timeWalsim(inputs), "pg_promote", () -> timePostgres(inputs));
  }

  private static double timeWalsim(BenchmarkFixtures inputs) {
    try (var pair = new WalsimPair(inputs)) {
      ChildProcess primary = pair.startPrimary(RATE);
      pair.startStandby();
      ProcessTimer.sleepSeconds(LOAD_SECONDS);
      primary.kill();
      var standby = new NodeDirectory(pair.getStandbyDirectory());
      var runtime = new SingleThreadedRuntime();
      long start = XlogRecords.toTimestamp(Instant.now());
      var status =
          ControlRequest.PROMOTE.send(standby, runtime, NodeRuntime.NO_DEADLINE).orElseThrow();
      ProcessTimer.sleepSeconds(1);
      return (findFirstCommitTime(standby, status.recoveryEndLsn().value()) - start) / 1e6;
    }
  }

  /** The time in the first commit record that was written after another had been acknowledged. */
  private static long findFirstCommitTime(NodeDirectory node, long fork) {
    var times = new ArrayList<Long>();
    try (ReadableWal wal = node.readWal()) {
      wal.scan(
          fork,
          record -> {
            if (record.type() == RecordType.COMMIT) {
              times.add(TransactionEndRecord.of(record).time());
            }
            return times.size() <= CLIENTS;
          });
    }
    return times.get(CLIENTS);
  }

  /** pg_promote's own wait would poll only every 100 ms. */
  private static double timePostgres(BenchmarkFixtures inputs) {
    try (var pair = PostgresPair.start(inputs.getSandbox(), "", List.of())) {
      pair.startLoad(RATE);
      ProcessTimer.sleepSeconds(LOAD_SECONDS);
      pair.primary().server().crash();
      return ProcessTimer.timeScript(
          pair.standby(),
          "",
          """
          select from pg_promote(false);
          do $$ begin while pg_is_in_recovery() loop perform pg_sleep(0.001); end loop; end $$;
          update accounts set value = value where id = 1;
          """);
    }
  }
}
