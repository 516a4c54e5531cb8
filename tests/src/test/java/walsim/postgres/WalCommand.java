package walsim.postgres;

import java.io.OutputStream;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import walsim.analysis.WalExtent;
import walsim.analysis.dump.RecordFilter;
import walsim.analysis.dump.RecordListingWriter;
import walsim.analysis.dump.ValueFormatter;
import walsim.analysis.forecast.ConflictEventLog;
import walsim.analysis.forecast.Forecast;
import walsim.analysis.forecast.ForecastOptions;
import walsim.analysis.forecast.RelationNames;
import walsim.analysis.forecast.StandbyDelay;
import walsim.analysis.names.NameHistory;
import walsim.analysis.replay.Replay;
import walsim.analysis.replay.ReplayOptions;
import walsim.engine.settings.Settings;
import walsim.report.Headline;
import walsim.report.HtmlPage;
import walsim.report.replay.ReplaySections;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalEnd;
import walsim.wal.range.RecoveryTarget;

/** The commands that read WAL, without their arguments and their output. */
public enum WalCommand {
  CONFLICTS,
  DUMP,
  REPLAY;

  public void run(ReadableWal wal) {
    Settings settings = ReplayOptions.createDefaultSettings();
    switch (this) {
      case CONFLICTS ->
          new Forecast(
                  ConflictEventLog.read(wal, settings),
                  List.of(),
                  new RelationNames(List.of()),
                  new ForecastOptions(StandbyDelay.parseList("1s"), 0, false, ZoneOffset.UTC))
              .createResult(WalExtent.of(wal, WalEnd.atTarget(Lsn.NONE)));
      case DUMP ->
          RecordListingWriter.writeText(
              wal,
              new RecordFilter(
                  Lsn.NONE, Lsn.MAX, Long.MAX_VALUE, new RecordFilter.Criteria(Set.of(), -1, null)),
              new ValueFormatter(new NameHistory(), ZoneOffset.UTC),
              OutputStream.nullOutputStream());
      case REPLAY ->
          Replay.run(
              wal,
              new ReplayOptions(
                  null,
                  null,
                  Lsn.NONE,
                  RecoveryTarget.END_OF_WAL,
                  ZoneOffset.UTC,
                  true,
                  0,
                  null,
                  settings,
                  0),
              activity ->
                  HtmlPage.render(
                      "",
                      Headline.PASSED,
                      "",
                      ReplaySections.build(activity, wal.history(), true, ZoneOffset.UTC)));
    }
  }
}
