package walsim.generate;

/** A feature that each seed enables or disables (swarm testing). */
enum Feature {
  STANDBY(90),
  SECOND_STANDBY(15),
  LATE_START(35),
  SLOT(45),
  SUBSCRIBER(65),
  STANDBY_SLOTS(35),
  GENERAL_TABLE(30),
  SYNCHRONOUS(20),
  WRAPAROUND(25),
  LARGE_TABLE(10),
  BULK_LOAD(1),

  OPEN_TRANSACTIONS(70),
  INSERTS(85),
  UPDATES(35),
  DELETES(40),
  SAVEPOINTS(50),
  TWO_PHASE(55),
  EXCLUSIVE_LOCKS(45),
  WEAK_LOCKS(10),
  DDL(20),
  VACUUM(35),
  PAGE_RECYCLING(40),
  CHECKPOINTS(40),
  OVERLAPPING_TRANSACTIONS(5),
  PUBLICATION_CHANGES(65),

  PRIMARY_READS(25),
  LONG_READS(50),
  CURSORS(25),
  EXPORTS(30),

  STANDBY_SNAPSHOTS(45),
  CATCH_UP(55),
  BACKLOG(45),
  SLEEP(25),
  DISCONNECT(15),
  RESTART(35),
  CRASH(20),
  TORN_WRITES(15),
  FULL_DISK(10),
  BASE_BACKUP(20),
  ARCHIVE(20),
  RECOVERY_TARGETS(15),
  APPLY_DELAY(8),
  REWIND(20),
  QUORUM(12),
  PHYSICAL_SLOTS(15),
  WAL_REMOVAL(15),
  PROMOTION(35);

  /** The probability, in percent, that a seed enables the feature. */
  final int probabilityPercent;

  Feature(int probabilityPercent) {
    this.probabilityPercent = probabilityPercent;
  }
}
