package walsim.failover;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.check.node.FailoverScenario;
import walsim.check.node.NodeOptions;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.engine.settings.SynchronousStandbyNames;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * The parameters of a failover.
 *
 * @param dataDirectory the parent of the node directories, or null to delete them afterwards
 * @param assignments the {@code name=value} strings for every node
 */
public record FailoverOptions(
    FailoverScenario scenario,
    int standbyCount,
    @Nullable Path dataDirectory,
    long durationNanos,
    NodeOptions load,
    long seed,
    List<String> assignments) {
  public static final int MAX_STANDBY_COUNT = 9;

  static final String PRIMARY_NAME = "primary";

  /** With PostgreSQL's default delays, a lagging standby would wait 30 s for its readers. */
  private static final List<String> DEFAULT_ASSIGNMENTS =
      List.of(
          "max_standby_streaming_delay=200ms",
          "max_standby_archive_delay=200ms",
          "walsim.resolve_prepared_after=300ms");

  /** Returns {@link #assignments} after those in which a failover differs from a single node. */
  List<String> listAllAssignments() {
    String standbyNames =
        scenario == FailoverScenario.QUORUM
            ? "ANY %s (%s)".formatted(standbyCount / 2 + 1, String.join(", ", listStandbyNames()))
            : "*";
    return Stream.of(
            DEFAULT_ASSIGNMENTS, List.of("synchronous_standby_names=" + standbyNames), assignments)
        .flatMap(List::stream)
        .toList();
  }

  Settings getSettings() {
    return Settings.DEFAULTS.with(listAllAssignments());
  }

  /** Returns the names of the standbys' directories, which are also their application names. */
  List<String> listStandbyNames() {
    return IntStream.rangeClosed(1, standbyCount)
        .mapToObj(number -> number == 1 ? "standby" : "standby" + number)
        .toList();
  }

  String getStandbyNamesText() {
    return getSettings().getText(Setting.SYNCHRONOUS_STANDBY_NAMES);
  }

  /** The number of standbys whose replies a commit waits for. */
  int getQuorumSize() {
    return SynchronousStandbyNames.parse(getStandbyNamesText()).count();
  }

  /** Lists the standbys that synchronous_standby_names matches. */
  List<String> listCandidateNames() {
    SynchronousStandbyNames names = SynchronousStandbyNames.parse(getStandbyNamesText());
    return listStandbyNames().stream().filter(name -> names.getPriority(name) > 0).toList();
  }

  boolean isSynchronous() {
    return getQuorumSize() > 0 && getSettings().commitLevel().isRemote();
  }

  /** Throws {@link InputException} if the failover cannot run with these options. */
  void validate() {
    Settings settings = getSettings();
    load.validateSettings(settings);
    for (Setting setting : List.of(Setting.CLUSTER_NAME, Setting.PRIMARY_SLOT_NAME)) {
      if (settings.isOn(setting)) {
        throw new InputException(
            "failover cannot set " + setting.label() + ", since --set applies to every node");
      }
    }
    if (isSynchronous() && listCandidateNames().size() < getQuorumSize()) {
      throw new InputException(
          "no commit could complete: synchronous_standby_names = '%s' needs %s, and matches %s of %s"
              .formatted(
                  getStandbyNamesText(),
                  getQuorumSize(),
                  listCandidateNames().size(),
                  listStandbyNames()));
    }
    if (scenario == FailoverScenario.QUORUM && !isSynchronous()) {
      throw new InputException(
          "--scenario quorum needs synchronous_standby_names, and a synchronous_commit that waits for standbys");
    }
    if (dataDirectory != null) {
      if (Files.exists(dataDirectory) && !Files.isDirectory(dataDirectory)) {
        throw new InputException(dataDirectory + " is not a directory");
      }
      FileIo.requireEmptyDirectory(dataDirectory.resolve(PRIMARY_NAME));
      listStandbyNames().forEach(name -> FileIo.requireEmptyDirectory(dataDirectory.resolve(name)));
    }
  }
}
