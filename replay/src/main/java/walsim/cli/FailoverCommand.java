package walsim.cli;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.cli.Option;
import walsim.check.node.FailoverAudit;
import walsim.check.node.FailoverScenario;
import walsim.failover.Failover;
import walsim.failover.FailoverOptions;
import walsim.report.ResultHeadline;
import walsim.report.text.FailoverText;

/** {@code walsim failover}. */
final class FailoverCommand implements Command {
  private static final int DEFAULT_READER_COUNT = 2;

  @Override
  public String synopsis() {
    return "[OPTIONS]";
  }

  @Override
  public String summary() {
    return "Load a primary and its standbys, kill the primary, promote under scans, and audit.";
  }

  @Override
  public List<Option> options() {
    return List.of(
        Command.createOption(
            "duration", "TIME", "How long the workload runs before the kill (default: 5s)."),
        Command.createOption("scenario", "NAME", "crash (default), switchover, quorum or rejoin."),
        Command.createOption("standbys", "N", "The number of standbys (default: 1; 3 for quorum)."),
        Command.createReadersOption(DEFAULT_READER_COUNT),
        Command.createOption(
            "data", "DIR", "Keep the nodes as DIR/primary, DIR/standby, DIR/standby2..."),
        Command.createWorkloadOption(),
        Command.createRateOption(),
        ReportFile.createOption(),
        Command.createSeedOption(),
        Command.createSetOption());
  }

  @Override
  public int run(Arguments arguments, Console console) {
    arguments.requireNoOperands();
    FailoverScenario scenario =
        FailoverScenario.ofLabel(requireNonNullElse(arguments.getString("scenario"), "crash"));
    var options =
        new FailoverOptions(
            scenario,
            arguments.getInt(
                "standbys", scenario.defaultStandbyCount(), 1, FailoverOptions.MAX_STANDBY_COUNT),
            arguments.getPath("data"),
            arguments.getDurationNanos("duration", TimeUnit.SECONDS.toNanos(5)),
            arguments.getNodeOptions(DEFAULT_READER_COUNT),
            arguments.getSeed(),
            arguments.getAssignments());
    var reportFile = new ReportFile(arguments, "failover");
    var failover = new Failover(options, new NodeStatusLine(console));
    FailoverAudit result = failover.run();
    reportFile.addSections(() -> List.of(failover.buildTimeline()));
    var loss = new ResultHeadline.Loss(result.lostCommits(), result.lostPrepares(), true);
    return reportFile.printResult(
        arguments, console, result, FailoverText::format, ResultHeadline.of(result, loss));
  }
}
