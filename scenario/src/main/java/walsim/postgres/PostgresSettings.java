package walsim.postgres;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.sql.Sql;

/** Converts a node's {@code name=value} pairs to the configuration of a real server. */
public final class PostgresSettings {
  /** The settings that a scenario may override. */
  private static final List<String> DEFAULTS =
      List.of(
          "max_prepared_transactions=20",
          "wal_receiver_status_interval=1s",
          "shared_buffers=16MB",
          // As in walsim. The default of version 19 is 128.
          "max_locks_per_transaction=64",
          "timezone=UTC",
          "log_timezone=UTC",
          "fsync=off",
          "autovacuum=off",
          // The WAL writer flushes whenever it is woken, and no checkpoint is spread over time.
          "wal_writer_flush_after=0",
          "checkpoint_completion_target=0",
          // Postpones the first periodic standby snapshot from 15 s to 20 s after the start.
          "bgwriter_delay=10s",

          // Force plain index scans, as in walsim. The cost penalty of a disabled plan type would
          // trigger JIT compilation.
          "enable_seqscan=off",
          "enable_bitmapscan=off",
          "enable_indexonlyscan=off",
          "enable_sort=off",
          "max_parallel_workers_per_gather=0",
          "jit=off",
          // Before version 16, only logical decoding logs a standby snapshot on demand.
          "wal_level=logical",
          "wal_keep_size=1GB",
          "wal_init_zero=off",
          "wal_retrieve_retry_interval=100ms",
          "wal_sender_timeout=0",
          "wal_receiver_timeout=0");

  /** The driver reads a server's state from its log, so it needs these values. */
  private static final List<String> LOG_SETTINGS =
      List.of(
          "logging_collector=off",
          "log_destination=stderr",
          "lc_messages=C",
          "log_min_messages=" + ServerLog.MIN_MESSAGE_LEVEL,
          "log_line_prefix=" + ServerLog.LINE_PREFIX);

  private PostgresSettings() {}

  /**
   * Enables the logical replication launcher only for a scenario with a subscription, because the
   * launcher takes snapshots.
   */
  public static Map<String, String> of(Scenario scenario, List<String> assignments) {
    boolean hasSubscription =
        scenario.streamStatements().anyMatch(each -> each.sql() instanceof Sql.CreateSubscription);
    Map<String, String> values = parseAssignments(DEFAULTS);
    values.put("max_logical_replication_workers", hasSubscription ? "16" : "0");
    values.put("max_worker_processes", hasSubscription ? "20" : "8");
    values.putAll(parseAssignments(LOG_SETTINGS));
    Map<String, String> assigned = parseAssignments(assignments);
    // As in walsim, a limit for slots turns the removal of WAL on.
    if (assigned.containsKey(Setting.MAX_SLOT_WAL_KEEP_SIZE.label())) {
      values.put(Setting.WAL_KEEP_SIZE.label(), "0");
    }
    values.putAll(assigned);
    if (scenario.quiesces()) {
      // The wait triggers each retry. On a loaded machine, frequent retries would never pause.
      values.put(Setting.WAL_RETRIEVE_RETRY_INTERVAL.label(), "1s");
    }
    if (scenario.hasAction(Action.Rewind.class)) {
      values.put("wal_log_hints", "on");
    }
    return values;
  }

  /** Whether {@code value} of walsim.standby_mode asks for standby.signal, not recovery.signal. */
  public static boolean isStandbyMode(String value) {
    return Scenario.parseSetting(Setting.STANDBY_MODE.label() + "=" + value)
        .map(parsed -> parsed.isOn(Setting.STANDBY_MODE))
        .orElse(true);
  }

  /** Returns why a real server cannot use {@code assignments}, or empty if it can. */
  static Optional<String> findUnsupportedReason(List<String> assignments) {
    for (String assignment : assignments) {
      for (Map.Entry<String, String> entry : parseAssignments(List.of(assignment)).entrySet()) {
        String name = entry.getKey();
        if (name.equals(Settings.VARIANT)) {
          return Optional.of("it enables the variant " + entry.getValue());
        }
        if (name.startsWith("walsim.") && !PostgresArchives.MAPPED_SETTINGS.contains(name)) {
          return Optional.of("it sets " + name + ", which only walsim has");
        }
        if (parseAssignments(LOG_SETTINGS).containsKey(name)) {
          return Optional.of("it sets " + name + ", on which reading the server log depends");
        }
        if (Scenario.parseSetting(assignment)
            .filter(each -> isOutOfRange(name, each))
            .isPresent()) {
          return Optional.of("PostgreSQL cannot set " + name + " to " + entry.getValue());
        }
      }
    }
    return Optional.empty();
  }

  /**
   * walsim accepts wider ranges for these timers. In PostgreSQL, a status interval that rounds to 0
   * seconds disables status messages.
   */
  private static boolean isOutOfRange(String name, Settings settings) {
    return switch (name) {
      case "checkpoint_timeout" -> isOutside(settings, name, 30_000, 86_400_000);
      case "wal_receiver_status_interval" ->
          settings.get(Setting.ofLabel(name)) != 0
              && isOutside(settings, name, 1000, Integer.MAX_VALUE);
      case "wal_writer_delay" -> isOutside(settings, name, 1, 10_000);
      default -> false;
    };
  }

  private static boolean isOutside(
      Settings settings, String name, long lowMillis, long highMillis) {
    long millis = Duration.ofNanos(settings.get(Setting.ofLabel(name))).toMillis();
    return millis < lowMillis || millis > highMillis;
  }

  /** Omits {@code walsim.max_keys_per_page}, which changes no outcome. */
  public static Map<String, String> parseAssignments(List<String> assignments) {
    var values = new LinkedHashMap<String, String>();
    for (String assignment : assignments) {
      String[] parts = assignment.split("=", 2);
      values.put(
          parts[0].strip().toLowerCase(Locale.ROOT),
          normalizeUnit(parts[1].strip().replaceAll("^'(.*)'$", "$1")));
    }
    values.remove(Setting.MAX_KEYS_PER_PAGE.label());
    return values;
  }

  /** Corrects the case of a unit, which is case-sensitive only in PostgreSQL. */
  private static String normalizeUnit(String value) {
    if (value.matches("(?i)[\\d.]+ *[kmgt]?b")) {
      return value.toUpperCase(Locale.ROOT).replace("KB", "kB");
    }
    return value.matches("(?i)[\\d.]+ *(us|ms|s|min|h|d)") ? value.toLowerCase(Locale.ROOT) : value;
  }
}
