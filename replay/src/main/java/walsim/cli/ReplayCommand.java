package walsim.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.cli.Option;
import walsim.analysis.query.RecordedClusterServer;
import walsim.analysis.replay.Replay;
import walsim.analysis.replay.ReplayOptions;
import walsim.analysis.replay.ReplayResult;
import walsim.engine.error.ServerMessage;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.report.ResultHeadline;
import walsim.report.replay.ReplaySections;
import walsim.report.text.ReplayText;
import walsim.server.live.NodeDirectory;
import walsim.server.wire.ListenOptions;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalRecord;
import walsim.wal.range.RecoveryTarget;

/** {@code walsim replay}. */
final class ReplayCommand implements Command {
  @Override
  public String synopsis() {
    return "WAL [OPTIONS]";
  }

  @Override
  public String summary() {
    return "Replay a node's or PostgreSQL's WAL through a standby, without changing it.";
  }

  @Override
  public List<Option> options() {
    var options =
        new ArrayList<>(
            List.of(
                WalOptions.createBaseOption(),
                WalOptions.createFromOption(),
                WalOptions.createUntilOption(),
                WalOptions.createBeforeXidOption(),
                WalOptions.createTimeZoneOption(),
                FollowOption.createOption(),
                Command.createFlag("promote", "Show what a promotion at the end would leave."),
                Command.createTimelineOption(),
                Command.createReadersOption(0),
                Command.createOption(
                    "write-pages",
                    "DIR",
                    "Write each relation that replay changed into this new directory."),
                ReportFile.createOption(),
                Command.createSeedOption(),
                Command.createSetOption()));
    options.addAll(ClientOptions.listOptions());
    return options;
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<Path> paths = arguments.getWalPaths();
    var reportFile = new ReportFile(arguments, "replay");
    var walOptions = new WalOptions(arguments);
    Path pagesDirectory = arguments.getPath("write-pages");
    int readerCount = arguments.getReaderCount(0);
    ListenOptions listenOptions = ClientOptions.parseOptions(arguments, null, null);
    Settings defaults = ReplayOptions.createDefaultSettings();
    Setting delay = Setting.MAX_STANDBY_ARCHIVE_DELAY;
    Settings settings =
        arguments.getSettings(
            listenOptions.isEnabled() ? defaults.with(delay, delay.defaultValue()) : defaults);
    long seed = arguments.getSeed();
    if (pagesDirectory != null) {
      FileIo.validateOutputDirectory(
          pagesDirectory,
          Stream.concat(paths.stream(), Stream.ofNullable(arguments.getPath("base"))).toList());
    }
    try (ReadableWal wal = FollowOption.openWal(arguments, console, true)) {
      var options =
          new ReplayOptions(
              walOptions.selectBase(wal, console),
              new NodeDirectory(paths.get(0)).isNode() ? paths.get(0) : null,
              walOptions.findFromLsn(wal),
              walOptions.getTarget(),
              walOptions.getOutputZone(),
              arguments.has("promote"),
              readerCount,
              pagesDirectory,
              settings,
              seed);
      if (options.baseDirectory() == null && (arguments.has("from") || arguments.has("until"))) {
        requireRangeInWal(wal, options);
      }
      ReplayResult result =
          Replay.run(
              ProgressReportingWal.of(wal, console),
              options,
              reportFile.isRequested()
                  ? activity ->
                      reportFile.addSections(() ->
                          ReplaySections.build(
                              activity, wal.history(), options.promote(), options.zone()))
                  : null,
              listenOptions.isEnabled()
                  ? new RecordedClusterServer(
                      listenOptions,
                      arguments.has("follow"),
                      options.zone(),
                      new ServerConsole(console))
                  : null);
      return reportFile.printResult(
          arguments, console, result, ReplayText::format, ResultHeadline.of(result));
    }
  }

  private record ServerConsole(Console console) implements RecordedClusterServer.Monitor {
    @Override
    public boolean isStopRequested() {
      return console.wasSignalled();
    }

    @Override
    public void logMessage(ServerMessage message) {
      message.format().lines().forEach(console::log);
    }

    @Override
    public void onReplayEnded() {
      console.trapSignals();
    }
  }

  /**
   * Rejects a range without records, so that a mistyped LSN does not give an empty, successful
   * replay.
   */
  private static void requireRangeInWal(ReadableWal wal, ReplayOptions options) {
    long firstLsn =
        wal.readFirstRecord(options.fromLsn(), WalRecord::lsn)
            .orElseThrow(() ->
                new InputException(
                    wal.name() + " has no record at or after " + Lsn.format(options.fromLsn())));
    if (options.target() instanceof RecoveryTarget.AtLsn until && until.lsn() < firstLsn) {
      throw new InputException("--until is before the first record, at " + Lsn.format(firstLsn));
    }
  }
}
