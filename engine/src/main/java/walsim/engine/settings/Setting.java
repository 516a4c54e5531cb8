package walsim.engine.settings;

import static walsim.engine.settings.SettingContext.INTERNAL;
import static walsim.engine.settings.SettingContext.POSTMASTER;
import static walsim.engine.settings.SettingContext.SIGHUP;
import static walsim.engine.settings.SettingContext.SUPERUSER;
import static walsim.engine.settings.SettingContext.TRANSACTION;
import static walsim.engine.settings.SettingContext.USER;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.NameSuggester;
import walsim.wal.InputException;

/** Every setting. Those that only walsim has begin with {@code walsim.}. */
public enum Setting {
  APPLICATION_NAME(
      "application_name", USER, new TextType(ClientSettings::cleanApplicationName), ""),
  ARCHIVE_COMMAND("archive_command", SIGHUP, new TextType(RecoverySettings::checkCommand), ""),
  ARCHIVE_MODE("archive_mode", POSTMASTER, EnumType.of("off", "on", "always"), "off"),
  ARCHIVE_TIMEOUT("archive_timeout", SIGHUP, Unit.SECONDS, "0", 0),
  BLOCK_SIZE("block_size", INTERNAL, Unit.COUNT, "8192", 0),
  BYTEA_OUTPUT("bytea_output", USER, EnumType.of("hex").withUnsupported("escape"), "hex"),
  CHECKPOINT_TIMEOUT("checkpoint_timeout", SIGHUP, Unit.SECONDS, "2s", 1),
  CLIENT_ENCODING("client_encoding", USER, new TextType(ClientSettings::parseEncoding), "UTF8"),
  CLIENT_MIN_MESSAGES(
      "client_min_messages",
      USER,
      EnumType.of(
          "debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error"),
      "notice"),
  CLUSTER_NAME("cluster_name", POSTMASTER, new TextType(ClientSettings::cleanApplicationName), ""),
  DATE_STYLE("DateStyle", USER, new TextType(ClientSettings::parseDateStyle), "ISO, MDY"),
  DEADLOCK_TIMEOUT("deadlock_timeout", SUPERUSER, Unit.MILLISECONDS, "1s", 1),
  DEFAULT_TRANSACTION_DEFERRABLE("default_transaction_deferrable", USER, Unit.BOOLEAN, "off", 0),
  DEFAULT_TRANSACTION_ISOLATION(
      "default_transaction_isolation", USER, EnumType.ISOLATION_LEVEL, "read committed"),
  DEFAULT_TRANSACTION_READ_ONLY("default_transaction_read_only", USER, Unit.BOOLEAN, "off", 0),
  ENABLE_BITMAPSCAN(
      "enable_bitmapscan", USER, new NumberType(Unit.BOOLEAN, 0).withSupportedRange(0, 0), "off"),
  ENABLE_INDEXONLYSCAN(
      "enable_indexonlyscan",
      USER,
      new NumberType(Unit.BOOLEAN, 0).withSupportedRange(0, 0),
      "off"),
  ENABLE_SEQSCAN(
      "enable_seqscan", USER, new NumberType(Unit.BOOLEAN, 0).withSupportedRange(0, 0), "off"),
  EXTRA_FLOAT_DIGITS(
      "extra_float_digits",
      USER,
      new NumberType(Unit.FLOAT_DIGITS, -15).withSupportedRange(1, 3),
      "1"),
  FSYNC("fsync", POSTMASTER, Unit.BOOLEAN, "on", 0),
  HOT_STANDBY("hot_standby", INTERNAL, Unit.BOOLEAN, "on", 0),
  HOT_STANDBY_FEEDBACK("hot_standby_feedback", SIGHUP, Unit.BOOLEAN, "off", 0),
  IDLE_IN_TRANSACTION_SESSION_TIMEOUT(
      "idle_in_transaction_session_timeout",
      USER,
      new NumberType(Unit.MILLISECONDS, 0).withSupportedRange(0, 0),
      "0"),
  IDLE_REPLICATION_SLOT_TIMEOUT("idle_replication_slot_timeout", SIGHUP, Unit.SECONDS, "0", 0),
  IN_HOT_STANDBY("in_hot_standby", INTERNAL, Unit.BOOLEAN, "off", 0),
  INTEGER_DATETIMES("integer_datetimes", INTERNAL, Unit.BOOLEAN, "on", 0),
  INTERVAL_STYLE(
      "IntervalStyle",
      USER,
      EnumType.of("postgres").withUnsupported("postgres_verbose", "sql_standard", "iso_8601"),
      "postgres"),
  IS_SUPERUSER("is_superuser", INTERNAL, Unit.BOOLEAN, "on", 0),
  LOCK_TIMEOUT("lock_timeout", USER, Unit.MILLISECONDS, "0", 0),
  LOG_LOCK_WAITS("log_lock_waits", SUPERUSER, Unit.BOOLEAN, "off", 0),
  LOG_RECOVERY_CONFLICT_WAITS("log_recovery_conflict_waits", SIGHUP, Unit.BOOLEAN, "off", 0),
  LOGICAL_DECODING_WORK_MEM("logical_decoding_work_mem", SIGHUP, Unit.KILOBYTES, "64MB", 64),
  MAX_CONNECTIONS("max_connections", POSTMASTER, Unit.COUNT, "100", 1),
  MAX_IDENTIFIER_LENGTH("max_identifier_length", INTERNAL, Unit.COUNT, "63", 0),
  MAX_INDEX_KEYS("max_index_keys", INTERNAL, Unit.COUNT, "32", 0),
  MAX_LOCKS_PER_TRANSACTION("max_locks_per_transaction", POSTMASTER, Unit.COUNT, "64", 10),
  MAX_PREPARED_TRANSACTIONS("max_prepared_transactions", POSTMASTER, Unit.COUNT, "20", 0),
  MAX_REPLICATION_SLOTS("max_replication_slots", POSTMASTER, Unit.COUNT, "10", 1),
  MAX_SLOT_WAL_KEEP_SIZE("max_slot_wal_keep_size", SIGHUP, Unit.MEGABYTES, "-1", -1),
  MAX_STANDBY_ARCHIVE_DELAY("max_standby_archive_delay", SIGHUP, Unit.MILLISECONDS, "30s", -1),
  MAX_STANDBY_STREAMING_DELAY("max_standby_streaming_delay", SIGHUP, Unit.MILLISECONDS, "30s", -1),
  MAX_SYNC_WORKERS("max_sync_workers_per_subscription", SIGHUP, Unit.COUNT, "2", 1),
  MAX_WAL_SIZE("max_wal_size", SIGHUP, Unit.MEGABYTES, "1GB", 2),
  PRIMARY_SLOT_NAME("primary_slot_name", SIGHUP, new TextType(SlotNames::validateSetting), ""),
  RECOVERY_MIN_APPLY_DELAY("recovery_min_apply_delay", SIGHUP, Unit.MILLISECONDS, "0", 0),
  RECOVERY_TARGET("recovery_target", POSTMASTER, new TextType(RecoverySettings::checkTarget), ""),
  RECOVERY_TARGET_ACTION(
      "recovery_target_action", POSTMASTER, EnumType.of("pause", "promote", "shutdown"), "pause"),
  RECOVERY_TARGET_INCLUSIVE("recovery_target_inclusive", POSTMASTER, Unit.BOOLEAN, "on", 0),
  RECOVERY_TARGET_LSN(
      "recovery_target_lsn", POSTMASTER, new TextType(RecoverySettings::checkLsn), ""),
  RECOVERY_TARGET_NAME(
      "recovery_target_name", POSTMASTER, new TextType(RecoverySettings::checkRestorePoint), ""),
  RECOVERY_TARGET_TIME(
      "recovery_target_time", POSTMASTER, new TextType(RecoverySettings::checkTime), ""),
  RECOVERY_TARGET_TIMELINE(
      "recovery_target_timeline",
      POSTMASTER,
      new TextType(RecoverySettings::checkTimeline),
      RecoverySettings.LATEST),
  RECOVERY_TARGET_XID(
      "recovery_target_xid", POSTMASTER, new TextType(RecoverySettings::checkXid), ""),
  RESTORE_COMMAND("restore_command", SIGHUP, new TextType(RecoverySettings::checkCommand), ""),
  SEARCH_PATH(
      "search_path", USER, new TextType(ClientSettings::parseSearchPath), "\"$user\", public"),
  SERVER_ENCODING("server_encoding", INTERNAL, TextType.ANY, "UTF8"),
  SERVER_VERSION("server_version", INTERNAL, TextType.ANY, "15.0 (walsim)"),
  SERVER_VERSION_NUM("server_version_num", INTERNAL, Unit.COUNT, "150000", 0),
  SESSION_AUTHORIZATION("session_authorization", INTERNAL, TextType.ANY, "postgres"),
  SHARED_BUFFERS("shared_buffers", POSTMASTER, Unit.PAGES, "128MB", 64),
  STANDARD_CONFORMING_STRINGS(
      "standard_conforming_strings",
      USER,
      new NumberType(Unit.BOOLEAN, 0).withSupportedRange(1, 1),
      "on"),
  STATEMENT_TIMEOUT("statement_timeout", USER, Unit.MILLISECONDS, "0", 0),
  SYNC_REPLICATION_SLOTS("sync_replication_slots", SIGHUP, Unit.BOOLEAN, "off", 0),
  SYNCHRONIZED_STANDBY_SLOTS(
      "synchronized_standby_slots", SIGHUP, new TextType(SlotNames::validateListSetting), ""),
  SYNCHRONOUS_COMMIT("synchronous_commit", USER, Unit.COMMIT_LEVEL, "on", 0),
  SYNCHRONOUS_STANDBY_NAMES(
      "synchronous_standby_names", SIGHUP, new TextType(SynchronousStandbyNames::validate), ""),
  TIME_ZONE("TimeZone", USER, new TextType(TimeZoneSetting::normalize), "UTC"),
  TRANSACTION_DEFERRABLE("transaction_deferrable", TRANSACTION, Unit.BOOLEAN, "off", 0),
  TRANSACTION_ISOLATION(
      "transaction_isolation", TRANSACTION, EnumType.ISOLATION_LEVEL, "read committed"),
  TRANSACTION_READ_ONLY("transaction_read_only", TRANSACTION, Unit.BOOLEAN, "off", 0),
  WAL_CONSISTENCY_CHECKING("wal_consistency_checking", POSTMASTER, Unit.ALL_OR_NONE, "", 0),
  WAL_KEEP_SIZE("wal_keep_size", SIGHUP, Unit.MEGABYTES, "-1", -1),
  WAL_LEVEL("wal_level", POSTMASTER, Unit.WAL_LEVEL, "logical", 0),
  WAL_RECEIVER_STATUS_INTERVAL("wal_receiver_status_interval", SIGHUP, Unit.SECONDS, "1s", 0),
  WAL_RETRIEVE_RETRY_INTERVAL("wal_retrieve_retry_interval", SIGHUP, Unit.MILLISECONDS, "5s", 1),
  WAL_WRITER_DELAY("wal_writer_delay", SIGHUP, Unit.MILLISECONDS, "200ms", 1),
  ARCHIVE_TO("walsim.archive_to", POSTMASTER, TextType.ANY, ""),
  FIRST_XID("walsim.first_xid", POSTMASTER, Unit.XID, "1000", 1000),
  LOG_STANDBY_SNAPSHOTS("walsim.log_standby_snapshots", POSTMASTER, Unit.BOOLEAN, "on", 0),
  MAX_CACHED_SUBXIDS("walsim.max_cached_subxids", POSTMASTER, Unit.SUBXIDS, "64", 1),
  MAX_KEYS_PER_PAGE("walsim.max_keys_per_page", POSTMASTER, Unit.COUNT, "1000", 3),
  MAX_LOGGED_LOCKS("walsim.max_logged_locks", SIGHUP, Unit.COUNT, "-1", -1),
  MIN_FREE_SPACE("walsim.min_free_space", POSTMASTER, Unit.MEGABYTES, "-1", -1),
  RESOLVE_PREPARED_AFTER("walsim.resolve_prepared_after", POSTMASTER, Unit.MILLISECONDS, "5s", -1),
  RESTORE_FROM("walsim.restore_from", POSTMASTER, TextType.ANY, ""),
  SEND_DELAY("walsim.send_delay", SIGHUP, Unit.MILLISECONDS, "0", 0),
  SNAPSHOT_INTERVAL("walsim.snapshot_interval", SIGHUP, Unit.MILLISECONDS, "200ms", 1),
  STANDBY_MODE("walsim.standby_mode", POSTMASTER, Unit.BOOLEAN, "on", 0),
  UPSTREAM_TIMEOUT("walsim.upstream_timeout", POSTMASTER, Unit.MILLISECONDS, "30s", -1);

  /** The settings whose values a client receives at each change (GUC_REPORT). */
  public static final List<Setting> REPORTED =
      List.of(
          APPLICATION_NAME,
          CLIENT_ENCODING,
          DATE_STYLE,
          DEFAULT_TRANSACTION_READ_ONLY,
          IN_HOT_STANDBY,
          INTEGER_DATETIMES,
          INTERVAL_STYLE,
          IS_SUPERUSER,
          SERVER_ENCODING,
          SERVER_VERSION,
          SESSION_AUTHORIZATION,
          STANDARD_CONFORMING_STRINGS,
          TIME_ZONE);

  private final String label;
  private final SettingContext context;

  @SuppressWarnings("ImmutableEnumChecker") // Every implementation is an immutable record.
  private final SettingType type;

  private final String defaultValue;

  /** {@code minimum} is in the default unit of {@code unit}. */
  Setting(String label, SettingContext context, Unit unit, String defaultValue, long minimum) {
    this(label, context, new NumberType(unit, minimum), defaultValue);
  }

  Setting(String label, SettingContext context, SettingType type, String defaultValue) {
    this.label = label;
    this.context = context;
    this.type = type;
    this.defaultValue = defaultValue;
  }

  /** Returns the setting with this name in any case, or null. */
  public static @Nullable Setting findByLabel(String name) {
    for (Setting setting : values()) {
      if (setting.label.equalsIgnoreCase(name)) {
        return setting;
      }
    }
    return null;
  }

  public static Setting ofLabel(String name) {
    Setting setting = findByLabel(name.strip());
    if (setting != null) {
      return setting;
    }
    throw new InputException(
        "unrecognized configuration parameter \""
            + name
            + "\""
            + NameSuggester.formatSuggestion(
                name, Arrays.stream(values()).map(Setting::label).toList()));
  }

  public String label() {
    return label;
  }

  public SettingContext context() {
    return context;
  }

  public SettingType type() {
    return type;
  }

  public String defaultValue() {
    return defaultValue;
  }

  /** Throws {@link InvalidSettingException} if {@code text} is not a supported value. */
  SettingValue parse(String text) {
    return type.parse(text, label);
  }
}
