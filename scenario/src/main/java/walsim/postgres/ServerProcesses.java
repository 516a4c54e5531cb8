package walsim.postgres;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import walsim.engine.settings.Setting;

/** The operating system's processes of a scenario's real servers. Not thread-safe. */
final class ServerProcesses implements AutoCloseable {
  /** The titles of the processes that retry, report or look for work at an interval. */
  private static final Pattern POLLING_PROCESS =
      Pattern.compile("postgres: (startup|walreceiver|archiver|logical replication|slotsync)");

  private static final Pattern WAL_SENDER = Pattern.compile("postgres: walsender");
  private static final Pattern WAL_WRITER = Pattern.compile("postgres: walwriter");
  private static final Pattern BUSY_BACKEND = Pattern.compile("\\[local] (?!idle)");

  /** Vacuum tries 100 times for each table. One that polls for longer waits for something else. */
  private static final int TRUNCATION_RETRY_COUNT = 1000;

  private final ProcessTable table = new ProcessTable();
  private final Collection<PostgresNode> nodes;

  /** The start of a title names the type of its process, and never changes. */
  private final Map<Long, String> initialTitles = new HashMap<>();

  private List<Long> previousPids = List.of();

  ServerProcesses(Collection<PostgresNode> nodes) {
    this.nodes = nodes;
  }

  /**
   * Whether there was an instant during this call at which all processes were sleeping. A signal or
   * a write to a socket makes its receiver runnable at once, so none had work then, however loaded
   * the machine is.
   */
  boolean areAllSleeping() {
    List<Long> pids = listProcesses();
    if (!pids.equals(previousPids)) {
      previousPids = pids;
      table.retainProcesses(Set.copyOf(pids));
      initialTitles.keySet().retainAll(pids);
    }
    List<String> counters = readRunCounters(pids);
    return pids.stream().allMatch(table::isSleeping)
        && counters.equals(readRunCounters(pids))
        && pids.equals(listProcesses());
  }

  /** Returns a value that changes whenever one of {@code pids} has run. */
  List<String> readRunCounters(List<Long> pids) {
    var counters = new ArrayList<String>();
    pids.forEach(pid -> counters.add(table.readRunCounters(pid)));
    return counters;
  }

  private List<Long> listProcesses() {
    var pids = new ArrayList<Long>();
    for (PostgresNode node : nodes) {
      node.server().findPostmaster().ifPresent(postmaster -> pids.add(postmaster.pid()));
      List<Long> children = listChildren(node);
      pids.addAll(children);
      if (node.hasShellCommands()) {
        children.forEach(child -> addDescendants(child, pids));
      }
    }
    return pids;
  }

  private void addDescendants(long pid, List<Long> pids) {
    for (long child : table.listChildren(pid)) {
      pids.add(child);
      addDescendants(child, pids);
    }
  }

  private List<Long> listChildren(PostgresNode node) {
    return node.server()
        .findPostmaster()
        .map(postmaster -> table.listChildren(postmaster.pid()))
        .orElse(List.of());
  }

  /** Whether the backend {@code pid} has received a statement, and has not finished it. */
  boolean isExecutingStatement(long pid) {
    return BUSY_BACKEND.matcher(table.readTitle(pid)).find();
  }

  /**
   * Makes the backend {@code pid} give up now if it is a vacuum that polls for the lock to truncate
   * a table, which it would do for 5 s. Returns whether the vacuum then continued.
   */
  boolean endTruncationWait(long pid) {
    int signalCount = 0;
    for (;
        signalCount <= TRUNCATION_RETRY_COUNT && table.readTitle(pid).endsWith("] VACUUM");
        signalCount++) {
      ProcessSignal.SIGHUP.sendTo(pid);
      awaitSleep(pid);
    }
    return signalCount > 0 && signalCount <= TRUNCATION_RETRY_COUNT;
  }

  private void awaitSleep(long pid) {
    while (!table.isSleeping(pid) && !table.readTitle(pid).isEmpty()) {
      LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(100));
    }
  }

  /** Makes each process of {@code node} that polls at an interval do so now. */
  void wakePollingProcesses(PostgresNode node) {
    wakeProcesses(node, POLLING_PROCESS);
    if (node.hasShellCommands() && node.isStandby()) {
      // The replay of a restored segment wakes no WAL sender.
      wakeProcesses(node, WAL_SENDER);
    }
  }

  /**
   * Makes {@code node} restart its failed replication workers now. A signal alone does not shorten
   * their delay, so the processes that start them load a short one, act on it, and reload.
   */
  void restartWorkers(PostgresNode node) {
    node.server()
        .runWithSetting(
            Setting.WAL_RETRIEVE_RETRY_INTERVAL.label(),
            "10ms",
            () -> wakeProcesses(node, POLLING_PROCESS).forEach(this::awaitSleep));
    wakePollingProcesses(node);
  }

  void wakeWalWriter(PostgresNode node) {
    wakeProcesses(node, WAL_WRITER);
  }

  /** Returns the woken processes. SIGHUP ends both a latch wait and a plain sleep. */
  private List<Long> wakeProcesses(PostgresNode node, Pattern title) {
    List<Long> pids =
        listChildren(node).stream()
            .filter(pid -> title.matcher(getInitialTitle(pid)).lookingAt())
            .toList();
    pids.forEach(ProcessSignal.SIGHUP::sendTo);
    return pids;
  }

  private String getInitialTitle(long pid) {
    String title = initialTitles.get(pid);
    if (title == null) {
      title = table.readTitle(pid);
      // A new process has the postmaster's command line at first.
      if (title.startsWith("postgres: ")) {
        initialTitles.put(pid, title);
      }
    }
    return title;
  }

  @Override
  public void close() {
    table.close();
  }
}
