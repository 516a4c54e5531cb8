package walsim.engine.settings;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.Severity;
import walsim.engine.error.SqlState;

/**
 * The settings of one session: its own values, over the node's current ones. An assignment is
 * undone if its transaction or subtransaction aborts. Changes are guarded by the session's LWLock,
 * and any thread may read a value.
 */
public final class SessionSettings {
  private static final int MAX_CUSTOM_SETTINGS = 1000;
  private static final SettingValue ON = new SettingValue(1, "on");
  private static final SettingValue OFF = new SettingValue(0, "off");

  /** Immutable assignments. A custom setting has a dot in its name, and any text as its value. */
  private record Assignments(EnumMap<Setting, SettingValue> values, Map<String, String> custom) {
    static final Assignments NONE = new Assignments(new EnumMap<>(Setting.class), Map.of());

    Assignments with(Setting setting, @Nullable SettingValue value) {
      var changed = values.clone();
      changed.compute(setting, (_, _) -> value);
      return new Assignments(changed, custom);
    }

    Assignments withCustom(String name, String text) {
      var changed = new HashMap<>(custom);
      changed.put(name, text);
      return new Assignments(values, changed);
    }
  }

  /** The state to restore if a level aborts. The transaction's own level has an empty name. */
  private record Level(String savepointName, Assignments lasting, Assignments current) {}

  private final Configuration configuration;
  private final BooleanSupplier inRecovery;
  private final List<Level> levels = new ArrayList<>();

  /** The values of the startup message, to which RESET returns. */
  private Assignments initial = Assignments.NONE;

  /** The values that remain after a commit: those of {@link #current} without SET LOCAL. */
  private Assignments lasting = Assignments.NONE;

  private volatile Assignments current = Assignments.NONE;

  /** The characteristics with which the open transaction began; null outside a transaction. */
  private @Nullable SettingValue startIsolation;

  private boolean startedReadOnly;
  private boolean startedDeferrable;

  private long changeCount;
  private @Nullable Assignments countedAssignments;
  private @Nullable Settings countedSettings;
  private boolean countedInRecovery;

  public SessionSettings(Configuration configuration, BooleanSupplier inRecovery) {
    this.configuration = configuration;
    this.inRecovery = inRecovery;
  }

  /** Returns the number that {@link Settings#get} defines. */
  public long get(Setting setting) {
    return getValue(setting).number();
  }

  public boolean isOn(Setting setting) {
    return get(setting) != 0;
  }

  /** Returns the value as SHOW prints it. */
  public String getText(Setting setting) {
    return getValue(setting).text();
  }

  public SettingValue getValue(Setting setting) {
    SettingValue value = current.values.get(setting);
    return value != null ? value : getUnassignedValue(setting);
  }

  /** Returns the value that RESET would assign. */
  public SettingValue getResetValue(Setting setting) {
    SettingValue value = initial.values.get(setting);
    return value != null ? value : configuration.getSettings().getValue(setting);
  }

  private SettingValue getUnassignedValue(Setting setting) {
    return switch (setting) {
      case IN_HOT_STANDBY -> inRecovery.getAsBoolean() ? ON : OFF;
      case TRANSACTION_ISOLATION ->
          startIsolation != null ? startIsolation : getValue(Setting.DEFAULT_TRANSACTION_ISOLATION);
      case TRANSACTION_READ_ONLY ->
          (startIsolation != null ? startedReadOnly : isReadOnlyByDefault()) ? ON : OFF;
      case TRANSACTION_DEFERRABLE ->
          (startIsolation != null
                  ? startedDeferrable
                  : isOn(Setting.DEFAULT_TRANSACTION_DEFERRABLE))
              ? ON
              : OFF;
      default -> configuration.getSettings().getValue(setting);
    };
  }

  private boolean isReadOnlyByDefault() {
    return inRecovery.getAsBoolean() || isOn(Setting.DEFAULT_TRANSACTION_READ_ONLY);
  }

  /** Returns the value of a setting or custom setting, or null if there is none of that name. */
  public @Nullable String findText(String name) {
    Setting setting = Setting.findByLabel(name);
    return setting != null ? getText(setting) : current.custom.get(name.toLowerCase(Locale.ROOT));
  }

  /** As {@link #findText}, but throws PostgreSQL's error for an unknown name. */
  public String getText(String name) {
    String text = findText(name);
    if (text == null) {
      throw InvalidSettingException.ofUnknownName(name);
    }
    return text;
  }

  /** Whether the session has a value of its own, which hides the node's. */
  public boolean isAssigned(Setting setting) {
    return current.values.containsKey(setting);
  }

  /** Returns where the current value is from, as the column {@code pg_settings.source} does. */
  public String getSource(Setting setting) {
    SettingValue value = current.values.get(setting);
    if (value != null) {
      return value.equals(initial.values.get(setting)) ? "client" : "session";
    }
    return configuration.getSettings().isAssigned(setting) ? "configuration file" : "default";
  }

  /** Whether the open transaction, or else the next one, is read-only. */
  public boolean isReadOnly() {
    return isOn(Setting.TRANSACTION_READ_ONLY);
  }

  public boolean isRepeatableRead() {
    return getText(Setting.TRANSACTION_ISOLATION).equals(EnumType.REPEATABLE_READ);
  }

  public SynchronousCommitLevel getCommitLevel() {
    return SynchronousCommitLevel.ofRank(get(Setting.SYNCHRONOUS_COMMIT));
  }

  public ZoneId getTimeZone() {
    return TimeZoneSetting.toZone(getText(Setting.TIME_ZONE));
  }

  /** Whether client_min_messages lets a message of this severity through. */
  public boolean isSentToClient(Severity severity) {
    return switch (getText(Setting.CLIENT_MIN_MESSAGES)) {
      case "error" -> severity.compareTo(Severity.ERROR) >= 0;
      case "warning" -> severity.compareTo(Severity.WARNING) >= 0;
      case "notice" -> severity.compareTo(Severity.NOTICE) >= 0;
      default -> true;
    };
  }

  /**
   * Returns a number that increases when a value may have changed since the previous call, by an
   * assignment, an abort, a reload or a promotion. Only for the session's thread.
   */
  public long getChangeCount() {
    Assignments assignments = current;
    Settings settings = configuration.getSettings();
    boolean recovery = inRecovery.getAsBoolean();
    if (!assignments.equals(countedAssignments)
        || !settings.equals(countedSettings)
        || recovery != countedInRecovery) {
      countedAssignments = assignments;
      countedSettings = settings;
      countedInRecovery = recovery;
      changeCount++;
    }
    return changeCount;
  }

  /** Assigns a parameter of the startup message, outside a transaction. RESET returns to it. */
  public void setInitial(String name, String text) {
    set(name, text, false);
    initial = lasting;
    current = lasting;
  }

  /** Assigns, before the first statement, a value that clients cannot change. */
  public void setInternal(Setting setting, String text) {
    initial = initial.with(setting, setting.parse(text));
    lasting = initial;
    current = initial;
  }

  /**
   * Assigns a value within a transaction (set_config_option). The caller checks whether the
   * transaction's characteristics may still change.
   *
   * @param text null for the value of RESET
   * @param local whether the value lasts only until the transaction ends
   */
  public void set(String name, @Nullable String text, boolean local) {
    Setting setting = Setting.findByLabel(name);
    if (setting == null) {
      setCustom(name.toLowerCase(Locale.ROOT), text, local);
      return;
    }
    setting.context().requireSessionAccess(setting.label());
    SettingValue value = text == null ? initial.values.get(setting) : setting.parse(text);
    update(
        assignments -> assignments.with(setting, value),
        local || setting.context() == SettingContext.TRANSACTION);
  }

  private void setCustom(String name, @Nullable String text, boolean local) {
    if (!name.contains(".") || name.startsWith("walsim.")) {
      throw InvalidSettingException.ofUnknownName(name);
    }
    if (!current.custom.containsKey(name) && current.custom.size() >= MAX_CUSTOM_SETTINGS) {
      throw new InvalidSettingException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "a session can have at most " + MAX_CUSTOM_SETTINGS + " custom parameters");
    }
    String value = text == null ? initial.custom.getOrDefault(name, "") : text;
    update(assignments -> assignments.withCustom(name, value), local);
  }

  private void update(UnaryOperator<Assignments> change, boolean local) {
    current = change.apply(current);
    if (!local) {
      lasting = change.apply(lasting);
    }
  }

  /** RESET ALL, which leaves the characteristics of the open transaction as they are. */
  public void resetAll() {
    Assignments old = current;
    for (Setting setting : old.values.keySet()) {
      if (setting.context().isConfigurable()) {
        set(setting.label(), null, false);
      }
    }
    old.custom.keySet().forEach(name -> setCustom(name, null, false));
  }

  public void beginTransaction() {
    startedReadOnly = isReadOnlyByDefault();
    startedDeferrable = isOn(Setting.DEFAULT_TRANSACTION_DEFERRABLE);
    startIsolation = getValue(Setting.DEFAULT_TRANSACTION_ISOLATION);
    defineSavepoint("");
  }

  /** Overrides default_transaction_isolation for the transaction that has just begun. */
  public void setRepeatableRead(boolean repeatableRead) {
    startIsolation =
        Setting.TRANSACTION_ISOLATION.parse(
            repeatableRead ? EnumType.REPEATABLE_READ : EnumType.READ_COMMITTED);
  }

  public void endTransaction(boolean commit) {
    restore(commit ? lasting : levels.getFirst().lasting, null);
    levels.clear();
    startIsolation = null;
  }

  public void defineSavepoint(String name) {
    levels.add(new Level(name, lasting, current));
  }

  public boolean isInSubtransaction() {
    return levels.size() > 1;
  }

  /** As in PostgreSQL, a subtransaction's read-only mode ends with it. */
  public void releaseSavepoint(String name) {
    discardLevelsAbove(name);
    Setting readOnly = Setting.TRANSACTION_READ_ONLY;
    current = current.with(readOnly, levels.removeLast().current.values.get(readOnly));
  }

  public void rollbackToSavepoint(String name) {
    discardLevelsAbove(name);
    rollbackInnermost();
  }

  public void rollbackInnermost() {
    restore(levels.getLast().lasting, levels.getLast().current);
  }

  private void discardLevelsAbove(String savepointName) {
    while (!levels.getLast().savepointName.equals(savepointName)) {
      levels.removeLast();
    }
  }

  /** A custom setting stays defined, with an empty value, once it has been assigned. */
  private void restore(Assignments newLasting, @Nullable Assignments newCurrent) {
    Map<String, String> defined = current.custom;
    lasting = defineMissing(newLasting, defined);
    current = newCurrent == null ? lasting : defineMissing(newCurrent, defined);
  }

  private static Assignments defineMissing(Assignments assignments, Map<String, String> defined) {
    if (assignments.custom.size() == defined.size()) {
      return assignments;
    }
    var custom = new HashMap<>(assignments.custom);
    defined.keySet().forEach(name -> custom.putIfAbsent(name, ""));
    return new Assignments(assignments.values, custom);
  }
}
