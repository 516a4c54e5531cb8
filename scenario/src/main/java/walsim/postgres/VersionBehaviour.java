package walsim.postgres;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import walsim.engine.settings.Settings;
import walsim.engine.settings.Variant;

/**
 * The table of the behaviours in which a release of PostgreSQL differs from walsim's default. Each
 * names the variant with which walsim behaves as that release does.
 */
public enum VersionBehaviour {
  INVALIDATIONS_NOT_DISTRIBUTED(
      Variant.INVALIDATIONS_NOT_DISTRIBUTED,
      Kind.FIXED_BUG,
      before(release(14, 18), release(15, 13), release(16, 9), release(17, 5))),
  MISSING_SNAPSHOT_IS_UNDEFINED(
      Variant.MISSING_SNAPSHOT_IS_UNDEFINED, Kind.CORRECT, release -> release.major() >= 17),
  ALTER_PUBLICATION_SHARES_LOCK(
      Variant.ALTER_PUBLICATION_SHARES_LOCK, Kind.CORRECT, release -> release.major() == 14),
  TABLE_LIST_TAKES_LOCKS(
      Variant.TABLE_LIST_TAKES_LOCKS, Kind.CORRECT, release -> release.major() >= 16),
  INVALIDATED_SLOT_STREAMS(
      Variant.INVALIDATED_SLOT_STREAMS, Kind.CORRECT, release -> release.major() < 18),
  FINISHED_SCAN_KEEPS_PIN(
      Variant.FINISHED_SCAN_KEEPS_PIN, Kind.CORRECT, release -> release.major() >= 19),
  CONFLICT_MISSES_IMPORTER(Variant.CONFLICT_MISSES_IMPORTER, Kind.OPEN_BUG, _ -> true),
  INVALIDATIONS_SKIP_PREPARED(Variant.INVALIDATIONS_SKIP_PREPARED, Kind.OPEN_BUG, _ -> true),
  NEW_SLOT_MISSES_CATALOG_CHANGE(Variant.NEW_SLOT_MISSES_CATALOG_CHANGE, Kind.OPEN_BUG, _ -> true),
  DECODER_MISSES_PREPARED_ROLLBACK(
      Variant.DECODER_MISSES_PREPARED_ROLLBACK, Kind.OPEN_BUG, _ -> true),
  SNAPSHOT_WAIT_DEADLOCK_UNDETECTED(
      Variant.SNAPSHOT_WAIT_DEADLOCK_UNDETECTED, Kind.OPEN_BUG, _ -> true),
  PREPARED_DROP_WITHOUT_LOCK(Variant.PREPARED_DROP_WITHOUT_LOCK, Kind.OPEN_BUG, _ -> true),
  TRUNCATE_DURING_COPY_DEADLOCK(Variant.TRUNCATE_DURING_COPY_DEADLOCK, Kind.OPEN_BUG, _ -> true),
  RUNNING_XACTS_GAP_UNTRACKED(Variant.RUNNING_XACTS_GAP_UNTRACKED, Kind.OPEN_BUG, _ -> true),
  STANDBY_SNAPSHOT_XMAX_LAGS(Variant.STANDBY_SNAPSHOT_XMAX_LAGS, Kind.OPEN_BUG, _ -> true);

  /** What it means if a check fails because of a behaviour. */
  public enum Kind {
    /** It is no bug, so no check fails because of it. */
    CORRECT,
    /** A later release has a fix, so the failed check is a violation of the server. */
    FIXED_BUG,
    /** No release has a fix, so the failed check is only listed. */
    OPEN_BUG
  }

  private final Variant variant;
  private final Kind kind;

  @SuppressWarnings("ImmutableEnumChecker") // The predicates have no mutable state.
  private final Predicate<PostgresRelease> appliesTo;

  VersionBehaviour(Variant variant, Kind kind, Predicate<PostgresRelease> appliesTo) {
    this.variant = variant;
    this.kind = kind;
    this.appliesTo = appliesTo;
  }

  public static List<VersionBehaviour> listFor(PostgresRelease release) {
    return Stream.of(values()).filter(each -> each.appliesTo.test(release)).toList();
  }

  private static PostgresRelease release(int major, int minor) {
    return new PostgresRelease(major, minor);
  }

  /** Matches the earlier minor releases of each major version in {@code firstFixed}. */
  private static Predicate<PostgresRelease> before(PostgresRelease... firstFixed) {
    return release ->
        Stream.of(firstFixed)
            .anyMatch(fixed -> fixed.major() == release.major() && release.minor() < fixed.minor());
  }

  public Kind kind() {
    return kind;
  }

  /** The name of the variant. */
  public String label() {
    return variant.label();
  }

  /** Returns the {@code name=value} pair that enables the variant. */
  public String toAssignment() {
    return Settings.VARIANT + "=" + variant.label();
  }
}
