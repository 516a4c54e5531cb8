package walsim.engine.settings;

import walsim.engine.error.SqlState;

/** When a setting can change (GucContext). */
public enum SettingContext {
  /** Never. */
  INTERNAL("internal"),
  /** When the node starts. */
  POSTMASTER("postmaster"),
  /** At a reload. */
  SIGHUP("sighup"),
  /** As {@link #USER}, because every walsim user is a superuser. */
  SUPERUSER("superuser"),
  /** At a reload, and in a session. */
  USER("user"),
  /** In a session, until its transaction ends. */
  TRANSACTION("user");

  private final String label;

  SettingContext(String label) {
    this.label = label;
  }

  /** The value of the column {@code pg_settings.context}. */
  public String label() {
    return label;
  }

  /** Whether an option or ALTER SYSTEM can assign the setting. */
  public boolean isConfigurable() {
    return this != INTERNAL && this != TRANSACTION;
  }

  void requireConfigurable(String name) {
    if (!isConfigurable()) {
      throw createChangeError(name, "");
    }
  }

  void requireSessionAccess(String name) {
    switch (this) {
      case INTERNAL -> throw createChangeError(name, "");
      case POSTMASTER -> throw createRestartError(name);
      case SIGHUP -> throw createChangeError(name, " now");
      case SUPERUSER, USER, TRANSACTION -> {}
    }
  }

  static InvalidSettingException createRestartError(String name) {
    return createChangeError(name, " without restarting the server");
  }

  private static InvalidSettingException createChangeError(String name, String suffix) {
    return new InvalidSettingException(
        SqlState.CANT_CHANGE_RUNTIME_PARAM,
        "parameter \"" + name + "\" cannot be changed" + suffix);
  }
}
