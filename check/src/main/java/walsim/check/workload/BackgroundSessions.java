package walsim.check.workload;

import java.util.List;
import walsim.engine.Session;
import walsim.engine.settings.Setting;

/** Protects the sessions of workloads and readers from the defaults that clients can store. */
public final class BackgroundSessions {
  private static final List<Setting> FIXED_SETTINGS =
      List.of(
          Setting.LOCK_TIMEOUT,
          Setting.DEFAULT_TRANSACTION_READ_ONLY,
          Setting.DEFAULT_TRANSACTION_ISOLATION);

  private BackgroundSessions() {}

  /** Gives {@code session} the built-in defaults of the settings that could fail its statements. */
  public static void resetSettings(Session session) {
    for (Setting setting : FIXED_SETTINGS) {
      session.settings().setInitial(setting.label(), setting.defaultValue());
    }
  }
}
