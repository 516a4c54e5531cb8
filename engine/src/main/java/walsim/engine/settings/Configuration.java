package walsim.engine.settings;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.ServerLog;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.Disk;
import walsim.wal.InputException;

/**
 * A node's current settings: those that it was started with, overridden by the file that ALTER
 * SYSTEM writes. Any thread may read them. Callers serialize the methods that change something.
 */
public final class Configuration {
  /** The file of ALTER SYSTEM, in the node's directory. */
  public static final String FILE_NAME = "postgresql.auto.conf";

  /**
   * @param stored the settings whose current value is from the file
   * @param pendingRestart the settings whose value in the file takes effect at the next start
   */
  private record State(Settings settings, Set<Setting> stored, Set<Setting> pendingRestart) {}

  private final Settings startSettings;

  /** Null if the node has no directory of its own. */
  private final @Nullable Disk disk;

  private final String displayPath;
  private volatile State state;
  private volatile List<Runnable> reloadListeners = List.of();

  private Configuration(Settings startSettings, @Nullable Disk disk, String displayPath) {
    this.startSettings = startSettings;
    this.disk = disk;
    this.displayPath = displayPath;
    Map<Setting, String> stored = readFile();
    this.state = new State(applyToStartSettings(stored), stored.keySet(), Set.of());
  }

  /** Returns a configuration that has no file, and refuses ALTER SYSTEM. */
  public static Configuration of(Settings settings) {
    return new Configuration(settings, null, FILE_NAME);
  }

  /**
   * Applies the file on {@code disk}, if it exists, to {@code settings}.
   *
   * @param dataDirectoryName the prefix of the file's name in error messages
   * @throws InputException if the file is invalid
   */
  public static Configuration load(Settings settings, Disk disk, String dataDirectoryName) {
    return new Configuration(settings, disk, dataDirectoryName + "/" + FILE_NAME);
  }

  public Settings getSettings() {
    return state.settings;
  }

  /** Whether the current value of {@code setting} is one that ALTER SYSTEM stored. */
  public boolean isStored(Setting setting) {
    return state.stored.contains(setting);
  }

  public boolean isPendingRestart(Setting setting) {
    return state.pendingRestart.contains(setting);
  }

  /**
   * Adds a listener, which runs on the reloading thread after the new settings are visible. It may
   * acquire LWLocks and signal condition variables. Only the startup thread calls this method.
   */
  public void addReloadListener(Runnable listener) {
    var listeners = new ArrayList<>(reloadListeners);
    listeners.add(listener);
    reloadListeners = listeners;
  }

  /** Stores a value for the next reload or start; null removes it (ALTER SYSTEM SET and RESET). */
  public void store(String name, @Nullable String text) {
    Setting setting = Setting.findByLabel(name);
    if (setting == null) {
      throw InvalidSettingException.ofUnknownName(name);
    }
    setting.context().requireConfigurable(setting.label());
    EnumMap<Setting, String> stored;
    try {
      stored = readFile();
    } catch (InputException error) {
      throw new SqlException(
              SqlState.CONFIG_FILE_ERROR, "could not parse contents of file \"" + FILE_NAME + "\"")
          .withDetail(String.valueOf(error.getMessage()));
    }
    if (text == null) {
      stored.remove(setting);
    } else if (text.contains("\n") || text.contains("\r")) {
      throw InvalidSettingException.ofInvalidValue("ALTER SYSTEM value must not contain a newline");
    } else {
      setting.parse(text);
      stored.put(setting, text);
    }
    AutoConfFile.write(requireDisk(), stored);
  }

  /** Removes every stored value (ALTER SYSTEM RESET ALL). */
  public void clearStored() {
    AutoConfFile.write(requireDisk(), Map.of());
  }

  /** Applies the file, as at SIGHUP (ProcessConfigFile). An invalid file changes nothing. */
  public void reload(ServerLog log) {
    log.write("received SIGHUP, reloading configuration files");
    Map<Setting, String> stored;
    try {
      stored = readFile();
    } catch (InputException error) {
      log.write(String.valueOf(error.getMessage()));
      log.write(
          "configuration file \"" + displayPath + "\" contains errors; no changes were applied");
      return;
    }
    State old = state;
    Settings settings = applyToStartSettings(stored);
    var applied = EnumSet.noneOf(Setting.class);
    applied.addAll(stored.keySet());
    var pendingRestart = EnumSet.noneOf(Setting.class);
    for (Setting setting : Setting.values()) {
      SettingValue oldValue = old.settings.getValue(setting);
      String prefix = "parameter \"" + setting.label() + "\" ";
      if (settings.getValue(setting).equals(oldValue)) {
        continue;
      }
      if (setting.context() == SettingContext.POSTMASTER) {
        log.write(String.valueOf(SettingContext.createRestartError(setting.label()).getMessage()));
        pendingRestart.add(setting);
        applied.remove(setting);
        settings = settings.with(setting, oldValue);
      } else if (settings.isAssigned(setting)) {
        log.write(
            prefix
                + "changed to \""
                + stored.getOrDefault(setting, settings.getText(setting))
                + "\"");
      } else {
        log.write(prefix + "removed from configuration file, reset to default");
      }
    }
    state = new State(settings, applied, pendingRestart);
    reloadListeners.forEach(Runnable::run);
  }

  private EnumMap<Setting, String> readFile() {
    return disk == null ? new EnumMap<>(Setting.class) : AutoConfFile.read(disk, displayPath);
  }

  private Settings applyToStartSettings(Map<Setting, String> stored) {
    Settings settings = startSettings;
    for (Map.Entry<Setting, String> entry : stored.entrySet()) {
      settings = settings.with(entry.getKey(), entry.getKey().parse(entry.getValue()));
    }
    return settings;
  }

  private Disk requireDisk() {
    if (disk == null) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "ALTER SYSTEM is not supported on a node that has no directory of its own");
    }
    return disk;
  }
}
