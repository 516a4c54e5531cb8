package walsim.generate;

/**
 * The cluster that a generated scenario must run on. Every scenario also runs on simulated nodes.
 * One for real servers has no timer that outlasts a wait for quiescence, so before its first race
 * no outcome depends on timing.
 *
 * @param postgresVersion the major version of the real servers, or 0 for simulated nodes only
 * @param hasRaces whether rounds end in races: all on simulated nodes, and else the later half
 * @param canRewind whether the cluster has the programs that a rewind needs
 */
public record GeneratorTarget(int postgresVersion, boolean hasRaces, boolean canRewind) {
  public static final GeneratorTarget SIMULATOR = new GeneratorTarget(0, true, true);

  /** Whether walsim's own settings and steps are available. */
  public boolean isSimulated() {
    return postgresVersion == 0;
  }

  /** Whether the cluster has the features that PostgreSQL added in {@code majorVersion}. */
  public boolean hasVersion(int majorVersion) {
    return isSimulated() || postgresVersion >= majorVersion;
  }

  boolean supports(Feature feature) {
    return switch (feature) {
      case WRAPAROUND, SMALL_LEAVES, LOCK_LIST_OVERFLOW, TORN_WRITES, FULL_DISK -> isSimulated();
      // A wait for quiescence has the effect of these.
      case SLEEP, LOW_LAG, CATCH_UP -> isSimulated();
      // Whether a standby is ready for a failover depends on timing.
      case SUBSCRIBER_FAILOVER -> isSimulated();
      case STANDBY_SLOTS -> hasVersion(16);
      case REWIND -> canRewind;
      default -> true;
    };
  }
}
