package walsim.generate;

import static walsim.generate.Feature.ARCHIVE;
import static walsim.generate.Feature.AUTOCOMMIT_WRITER;
import static walsim.generate.Feature.BACKLOG;
import static walsim.generate.Feature.BASE_BACKUP;
import static walsim.generate.Feature.BULK_LOAD;
import static walsim.generate.Feature.CATCH_UP;
import static walsim.generate.Feature.CHECKPOINTS;
import static walsim.generate.Feature.CRASH;
import static walsim.generate.Feature.CURSORS;
import static walsim.generate.Feature.DDL;
import static walsim.generate.Feature.DELETES;
import static walsim.generate.Feature.EARLY_CONNECTIONS;
import static walsim.generate.Feature.EXCLUSIVE_LOCKS;
import static walsim.generate.Feature.EXPORTS;
import static walsim.generate.Feature.FEW_ROWS;
import static walsim.generate.Feature.FULL_DISK;
import static walsim.generate.Feature.INSERTS;
import static walsim.generate.Feature.LARGE_TABLE;
import static walsim.generate.Feature.LATE_START;
import static walsim.generate.Feature.LOCK_LIST_OVERFLOW;
import static walsim.generate.Feature.LOGICAL;
import static walsim.generate.Feature.LONG_READS;
import static walsim.generate.Feature.LOW_LAG;
import static walsim.generate.Feature.MANY_WRITERS;
import static walsim.generate.Feature.OPEN_TRANSACTIONS;
import static walsim.generate.Feature.OVERLAPPING_TRANSACTIONS;
import static walsim.generate.Feature.PAGE_RECYCLING;
import static walsim.generate.Feature.PROMOTION;
import static walsim.generate.Feature.PUBLICATION_CHANGES;
import static walsim.generate.Feature.PUBLICATION_CHANGES_IN_BLOCKS;
import static walsim.generate.Feature.RECOVERY_TARGETS;
import static walsim.generate.Feature.RESTART;
import static walsim.generate.Feature.REWIND;
import static walsim.generate.Feature.ROLLING_RESTART;
import static walsim.generate.Feature.SAVEPOINTS;
import static walsim.generate.Feature.SECOND_TABLE;
import static walsim.generate.Feature.SLOT;
import static walsim.generate.Feature.SLOT_REPLACEMENT;
import static walsim.generate.Feature.SMALL_LEAVES;
import static walsim.generate.Feature.SQL_SCRIPTS;
import static walsim.generate.Feature.STANDBY;
import static walsim.generate.Feature.STANDBY_REBUILD;
import static walsim.generate.Feature.STANDBY_SLOTS;
import static walsim.generate.Feature.STANDBY_SNAPSHOTS;
import static walsim.generate.Feature.SUBSCRIBER;
import static walsim.generate.Feature.SUBSCRIBER_FAILOVER;
import static walsim.generate.Feature.SYNCHRONOUS;
import static walsim.generate.Feature.TABLE_AFFINITY;
import static walsim.generate.Feature.TORN_WRITES;
import static walsim.generate.Feature.TWO_PHASE;
import static walsim.generate.Feature.UNLIMITED_DELAY;
import static walsim.generate.Feature.UPDATES;
import static walsim.generate.Feature.VACUUM;
import static walsim.generate.Feature.VACUUM_TRUNCATION;
import static walsim.generate.Feature.WIDE_ROWS;
import static walsim.generate.Feature.WRAPAROUND;
import static walsim.generate.Feature.WRITE_BURSTS;

import java.util.Set;

/**
 * The subsystem on which a scenario concentrates. A profile makes that subsystem's features likely
 * and all others rare, so its scenarios are small, and most of their steps interact.
 */
@SuppressWarnings("ImmutableEnumChecker") // Set.of returns immutable sets.
enum FeatureProfile {
  /** Each feature has its own probability. */
  NONE(5, Set.of(), Set.of(), Set.of()),
  INDEX_MAINTENANCE(
      13,
      Set.of(STANDBY, INSERTS, PAGE_RECYCLING, SMALL_LEAVES, BACKLOG, CHECKPOINTS),
      Set.of(),
      Set.of(AUTOCOMMIT_WRITER, UNLIMITED_DELAY)),
  CURSORS_AND_VACUUM(
      2,
      Set.of(STANDBY, PAGE_RECYCLING, SMALL_LEAVES, CURSORS, LOW_LAG, WIDE_ROWS),
      Set.of(),
      Set.of()),
  RECOVERY_CONFLICTS(
      19,
      Set.of(
          STANDBY,
          SECOND_TABLE,
          EXCLUSIVE_LOCKS,
          OPEN_TRANSACTIONS,
          LONG_READS,
          FEW_ROWS,
          UPDATES,
          VACUUM,
          LOW_LAG,
          AUTOCOMMIT_WRITER),
      Set.of(UNLIMITED_DELAY),
      Set.of(SAVEPOINTS, STANDBY_SNAPSHOTS, TABLE_AFFINITY)),
  RUNNING_TRANSACTIONS(
      9,
      Set.of(
          STANDBY,
          INSERTS,
          OPEN_TRANSACTIONS,
          STANDBY_SNAPSHOTS,
          FEW_ROWS,
          LOW_LAG,
          STANDBY_REBUILD),
      Set.of(TWO_PHASE, MANY_WRITERS),
      Set.of(SAVEPOINTS, WRAPAROUND, CHECKPOINTS, WRITE_BURSTS)),
  SUBTRANSACTIONS(
      9,
      Set.of(
          STANDBY,
          SAVEPOINTS,
          OPEN_TRANSACTIONS,
          FEW_ROWS,
          LOW_LAG,
          STANDBY_SNAPSHOTS,
          EXCLUSIVE_LOCKS,
          SECOND_TABLE),
      Set.of(TABLE_AFFINITY),
      Set.of(BASE_BACKUP, MANY_WRITERS)),
  PREPARED_TRANSACTIONS(
      8,
      Set.of(STANDBY, TWO_PHASE, LOW_LAG, SMALL_LEAVES),
      Set.of(ROLLING_RESTART, DDL, CURSORS),
      Set.of(SAVEPOINTS, LONG_READS, WIDE_ROWS, CHECKPOINTS)),
  FAILOVER(
      1,
      Set.of(STANDBY, PROMOTION, FEW_ROWS, TWO_PHASE),
      Set.of(LOW_LAG, AUTOCOMMIT_WRITER),
      Set.of(EXCLUSIVE_LOCKS, OPEN_TRANSACTIONS, SAVEPOINTS, SECOND_TABLE)),
  EARLY_FAILOVER(
      4,
      Set.of(STANDBY, PROMOTION, FEW_ROWS, LATE_START, EXCLUSIVE_LOCKS),
      Set.of(TWO_PHASE, LOCK_LIST_OVERFLOW, OPEN_TRANSACTIONS),
      Set.of(SAVEPOINTS, SECOND_TABLE, CATCH_UP)),
  STANDBY_CRASHES(
      2,
      Set.of(STANDBY, FEW_ROWS, DELETES, CATCH_UP, VACUUM, VACUUM_TRUNCATION),
      Set.of(FULL_DISK, TORN_WRITES),
      Set.of(LATE_START, CRASH, RESTART, CHECKPOINTS, DDL, INSERTS, UPDATES, SYNCHRONOUS)),
  TIMELINES(
      2,
      Set.of(STANDBY, REWIND, CHECKPOINTS, FEW_ROWS),
      Set.of(UPDATES, INSERTS),
      Set.of(CRASH, ARCHIVE, RECOVERY_TARGETS, SECOND_TABLE, VACUUM)),
  EXPORTED_SNAPSHOTS(
      15,
      Set.of(EXPORTS, FEW_ROWS, UPDATES, VACUUM, EARLY_CONNECTIONS),
      Set.of(AUTOCOMMIT_WRITER, LOW_LAG),
      Set.of(STANDBY, BACKLOG)),
  STANDBY_EXPORTS(
      3,
      Set.of(STANDBY, EXPORTS, FEW_ROWS, LOW_LAG, OPEN_TRANSACTIONS),
      Set.of(SAVEPOINTS, AUTOCOMMIT_WRITER),
      Set.of(TWO_PHASE, MANY_WRITERS)),
  PUBLICATIONS(
      11,
      Set.of(LOGICAL, SLOT, PUBLICATION_CHANGES, OPEN_TRANSACTIONS, INSERTS, FEW_ROWS),
      Set.of(TWO_PHASE, MANY_WRITERS, SLOT_REPLACEMENT),
      Set.of(PUBLICATION_CHANGES_IN_BLOCKS)),
  DECODED_SCHEMA_CHANGES(
      4,
      Set.of(LOGICAL, SLOT, DDL, FEW_ROWS, SAVEPOINTS, TWO_PHASE),
      Set.of(),
      Set.of(INSERTS, OPEN_TRANSACTIONS, VACUUM, SLOT_REPLACEMENT)),
  SUBSCRIBED_SCHEMA_CHANGES(
      3,
      Set.of(LOGICAL, SUBSCRIBER, DDL, FEW_ROWS, OPEN_TRANSACTIONS),
      Set.of(SYNCHRONOUS),
      Set.of(INSERTS, TWO_PHASE, PUBLICATION_CHANGES)),
  SUBSCRIPTIONS(
      9,
      Set.of(LOGICAL, SUBSCRIBER, INSERTS, FEW_ROWS, TWO_PHASE),
      Set.of(RESTART),
      Set.of(SYNCHRONOUS, OPEN_TRANSACTIONS, PUBLICATION_CHANGES, CATCH_UP)),
  TABLE_SYNC(
      2,
      Set.of(LOGICAL, SUBSCRIBER, INSERTS, FEW_ROWS, MANY_WRITERS, PUBLICATION_CHANGES),
      Set.of(WRITE_BURSTS, OPEN_TRANSACTIONS),
      Set.of()),
  MANY_SESSIONS(
      2,
      Set.of(LOGICAL, SLOT, OVERLAPPING_TRANSACTIONS, FEW_ROWS),
      Set.of(),
      Set.of(PUBLICATION_CHANGES, TWO_PHASE, SUBSCRIBER)),
  SLOTS_ON_STANDBYS(
      2,
      Set.of(LOGICAL, STANDBY, STANDBY_SLOTS, INSERTS, FEW_ROWS),
      Set.of(SUBSCRIBER, SUBSCRIBER_FAILOVER, TWO_PHASE, OPEN_TRANSACTIONS),
      Set.of(
          SLOT,
          PUBLICATION_CHANGES,
          PROMOTION,
          VACUUM,
          DDL,
          CRASH,
          RESTART,
          STANDBY_SNAPSHOTS,
          UNLIMITED_DELAY));

  /** A feature outside the profile is this many times rarer than without a profile. */
  private static final int BACKGROUND_DIVISOR = 20;

  /** Each of these costs as much as many small scenarios, so no profile has them. */
  private static final Set<Feature> EXPENSIVE_FEATURES =
      Set.of(SQL_SCRIPTS, BULK_LOAD, LARGE_TABLE);

  /** The relative frequency among simulated scenarios. */
  final int weight;

  private final Set<Feature> always;
  private final Set<Feature> usually;
  private final Set<Feature> sometimes;

  FeatureProfile(int weight, Set<Feature> always, Set<Feature> usually, Set<Feature> sometimes) {
    this.weight = weight;
    this.always = always;
    this.usually = usually;
    this.sometimes = sometimes;
  }

  /** Returns the probability that a scenario with this profile enables {@code feature}. */
  double getProbability(Feature feature) {
    if (always.contains(feature)) {
      return 1;
    }
    if (usually.contains(feature)) {
      return 0.75;
    }
    if (sometimes.contains(feature)) {
      return 0.35;
    }
    double baseProbability = feature.probabilityPercent / 100.0;
    if (this == NONE) {
      return baseProbability;
    }
    return EXPENSIVE_FEATURES.contains(feature) ? 0 : baseProbability / BACKGROUND_DIVISOR;
  }
}
