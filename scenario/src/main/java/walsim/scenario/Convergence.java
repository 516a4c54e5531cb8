package walsim.scenario;

import java.util.List;
import java.util.stream.Stream;
import walsim.engine.settings.Setting;

/** What the {@code converge} steps of simulated nodes and of real servers have in common. */
public final class Convergence {
  public static final String CHECK_NAME = "cluster-converges";

  /** The GIDs of apply workers start with this. Their publisher finishes those transactions. */
  public static final String WORKER_GID_PREFIX = "pg_gid_";

  /** From their next start on, standbys replay all that their upstreams send. */
  public static final List<String> RECOVERY_DEFAULTS =
      Stream.of(
              Setting.RECOVERY_TARGET,
              Setting.RECOVERY_TARGET_LSN,
              Setting.RECOVERY_TARGET_NAME,
              Setting.RECOVERY_TARGET_TIME,
              Setting.RECOVERY_TARGET_XID,
              Setting.RECOVERY_TARGET_TIMELINE,
              Setting.RESTORE_FROM,
              Setting.STANDBY_MODE)
          .map(setting -> setting.label() + "=" + setting.defaultValue())
          .toList();

  private Convergence() {}
}
