package walsim.wal;

import static walsim.wal.CheckpointLayout.ABSENT;
import static walsim.wal.RecordLayouts.CleanupFormat.COMBINED;
import static walsim.wal.RecordLayouts.CleanupFormat.COMBINED_WITH_MAP;
import static walsim.wal.RecordLayouts.CleanupFormat.SEPARATE;
import static walsim.wal.RecordLayouts.CleanupFormat.SEPARATE_WITH_PLANS;
import static walsim.wal.RecordLayouts.ImageFlags.APPLY_THEN_PGLZ;
import static walsim.wal.RecordLayouts.ImageFlags.PGLZ_THEN_APPLY;
import static walsim.wal.RecordLayouts.MultiXactFormat.OFFSETS_32;
import static walsim.wal.RecordLayouts.MultiXactFormat.OFFSETS_64;
import static walsim.wal.RedoRule.BTREE_VACUUM_CLEARS_CYCLE_ID;
import static walsim.wal.RedoRule.CLEARS_UNREGISTERED_MAP_PAGE;
import static walsim.wal.RedoRule.FROZEN_INSERT_SETS_MAP;
import static walsim.wal.RedoRule.INSERT_SETS_PRUNE_XID;
import static walsim.wal.RedoRule.MAP_EXTENSION_INITIALIZES_PAGES;
import static walsim.wal.RedoRule.PRUNE_TRUNCATES_LINE_POINTERS;
import static walsim.wal.RedoRule.REDO_POINT_HAS_RECORD;
import static walsim.wal.RedoRule.RESETS_STATISTICS_DIRECTORIES;

import java.util.EnumSet;
import java.util.stream.Stream;

/**
 * The supported major versions of PostgreSQL, with every format difference between them. No code
 * compares versions: it reads a field of this enum, so a new constant must specify every value.
 */
@SuppressWarnings("ImmutableEnumChecker") // Its fields are records of immutable values.
public enum PostgresVersion {
  V14(
      new Identity(14, 0xD10D, 202107181, false),
      0x8,
      new ControlFileLayout(1300, 136, 224, 252, 288),
      new CheckpointLayout(88, ABSENT, ABSENT, 24, 44, 64),
      OpcodeNames.V14,
      new RecordLayouts(PGLZ_THEN_APPLY, SEPARATE, OFFSETS_32, 0, 4),
      new CatalogLayout(78, 224, 62),
      EnumSet.of(
          RESETS_STATISTICS_DIRECTORIES,
          CLEARS_UNREGISTERED_MAP_PAGE,
          MAP_EXTENSION_INITIALIZES_PAGES)),
  V15(
      new Identity(15, 0xD110, 202209061, false),
      0x8,
      new ControlFileLayout(1300, 136, 224, 252, 288),
      new CheckpointLayout(88, ABSENT, ABSENT, 24, 44, 64),
      OpcodeNames.V15,
      new RecordLayouts(APPLY_THEN_PGLZ, SEPARATE, OFFSETS_32, 12, 4),
      new CatalogLayout(78, 92, 62),
      EnumSet.of(
          PRUNE_TRUNCATES_LINE_POINTERS,
          CLEARS_UNREGISTERED_MAP_PAGE,
          MAP_EXTENSION_INITIALIZES_PAGES)),
  V16(
      new Identity(16, 0xD113, 202307071, false),
      0x8,
      new ControlFileLayout(1300, 136, 224, 252, 288),
      new CheckpointLayout(88, ABSENT, ABSENT, 24, 44, 64),
      OpcodeNames.V15,
      new RecordLayouts(APPLY_THEN_PGLZ, SEPARATE_WITH_PLANS, OFFSETS_32, 12, 4),
      new CatalogLayout(74, 92, 64),
      EnumSet.of(PRUNE_TRUNCATES_LINE_POINTERS, CLEARS_UNREGISTERED_MAP_PAGE)),
  V17(
      new Identity(17, 0xD116, 202406281, false),
      0x8,
      new ControlFileLayout(1700, 136, 224, 252, 288),
      new CheckpointLayout(88, 20, ABSENT, 24, 44, 64),
      OpcodeNames.V17,
      new RecordLayouts(APPLY_THEN_PGLZ, COMBINED, OFFSETS_32, 12, 8),
      new CatalogLayout(74, 92, 64),
      EnumSet.of(
          REDO_POINT_HAS_RECORD, PRUNE_TRUNCATES_LINE_POINTERS, CLEARS_UNREGISTERED_MAP_PAGE)),
  V18(
      new Identity(18, 0xD118, 202506291, false),
      0x8,
      new ControlFileLayout(1800, 136, 224, 252, 292),
      new CheckpointLayout(88, 20, ABSENT, 24, 44, 64),
      OpcodeNames.V17,
      new RecordLayouts(APPLY_THEN_PGLZ, COMBINED, OFFSETS_32, 16, 8),
      new CatalogLayout(74, 92, 64),
      EnumSet.of(
          REDO_POINT_HAS_RECORD,
          PRUNE_TRUNCATES_LINE_POINTERS,
          CLEARS_UNREGISTERED_MAP_PAGE,
          BTREE_VACUUM_CLEARS_CYCLE_ID)),
  V19(
      new Identity(19, 0xD122, 202610061, true),
      0x4,
      new ControlFileLayout(1905, 144, 236, 268, 308),
      new CheckpointLayout(96, 20, 24, 32, 56, 72),
      OpcodeNames.V19,
      new RecordLayouts(APPLY_THEN_PGLZ, COMBINED_WITH_MAP, OFFSETS_64, 16, 8),
      new CatalogLayout(74, 92, 64),
      EnumSet.of(
          REDO_POINT_HAS_RECORD,
          PRUNE_TRUNCATES_LINE_POINTERS,
          BTREE_VACUUM_CLEARS_CYCLE_ID,
          INSERT_SETS_PRUNE_XID,
          FROZEN_INSERT_SETS_MAP));

  /** The version whose format walsim writes. */
  public static final PostgresVersion NATIVE = V15;

  private record Identity(int major, int pageMagic, int catalogVersion, boolean sharesPageMagic) {}

  private final Identity identity;
  private final int overwriteContinuationFlag;
  private final ControlFileLayout controlFileLayout;
  private final CheckpointLayout checkpointLayout;
  private final OpcodeNames opcodeNames;
  private final RecordLayouts recordLayouts;
  private final CatalogLayout catalogLayout;

  /** One bit per {@link RedoRule}. It is a mask because redo tests it for every record. */
  private final int redoRuleMask;

  PostgresVersion(
      Identity identity,
      int overwriteContinuationFlag,
      ControlFileLayout controlFileLayout,
      CheckpointLayout checkpointLayout,
      OpcodeNames opcodeNames,
      RecordLayouts recordLayouts,
      CatalogLayout catalogLayout,
      EnumSet<RedoRule> redoRules) {
    this.identity = identity;
    this.overwriteContinuationFlag = overwriteContinuationFlag;
    this.controlFileLayout = controlFileLayout;
    this.checkpointLayout = checkpointLayout;
    this.opcodeNames = opcodeNames;
    this.recordLayouts = recordLayouts;
    this.catalogLayout = catalogLayout;
    int mask = 0;
    for (RedoRule rule : redoRules) {
      mask |= rule.getMask();
    }
    this.redoRuleMask = mask;
  }

  /** Throws unless walsim reads the WAL of version {@code major}. */
  public static PostgresVersion ofMajor(int major) {
    return Stream.of(values()).filter(each -> each.major() == major).findFirst().orElseThrow();
  }

  /**
   * Returns the version with the page magic {@code magic}. {@code file} appears in the error
   * message.
   */
  public static PostgresVersion ofPageMagic(int magic, Object file) {
    PostgresVersion[] versions = values();
    for (PostgresVersion version : versions) {
      if (version.pageMagic() == magic) {
        return version;
      }
    }
    PostgresVersion newest = versions[versions.length - 1];
    String name =
        switch (magic) {
          case 0xD121 -> "19 beta 3";
          case 0xD120 -> "19 beta 1 or 2";
          case 0xD106 -> "13";
          case 0xD101 -> "12";
          case 0xD098 -> "11";
          case 0xD097 -> "10";
          default ->
              magic > newest.pageMagic()
                  ? (newest.major() + 1) + " or later"
                  : magic < 0xD097 ? "9" : "in development";
        };
    throw new InputException(
        "%s is WAL of PostgreSQL %s (page magic 0x%04X), and walsim reads the releases %d to %d"
            .formatted(file, name, magic, versions[0].major(), newest.major()));
  }

  /**
   * Whether the development branch of the next version writes the same page magic with different
   * layouts, so that only the records distinguish the two.
   */
  boolean sharesPageMagic() {
    return identity.sharesPageMagic;
  }

  /** The error for a record that has a valid CRC and that this version never writes. */
  MalformedWalException createForeignRecordError(String description) {
    return new MalformedWalException(
        sharesPageMagic()
            ? ("%s; no release of PostgreSQL %d writes that, so the WAL may be from a development"
                    + " build of %d; read it with that build's pg_waldump")
                .formatted(description, major(), major() + 1)
            : description);
  }

  public int major() {
    return identity.major;
  }

  public int pageMagic() {
    return identity.pageMagic;
  }

  public int catalogVersion() {
    return identity.catalogVersion;
  }

  /** XLP_FIRST_IS_OVERWRITE_CONTRECORD, which is the highest flag of a WAL page header. */
  public int overwriteContinuationFlag() {
    return overwriteContinuationFlag;
  }

  public ControlFileLayout controlFileLayout() {
    return controlFileLayout;
  }

  public CheckpointLayout checkpointLayout() {
    return checkpointLayout;
  }

  OpcodeNames opcodeNames() {
    return opcodeNames;
  }

  public RecordLayouts recordLayouts() {
    return recordLayouts;
  }

  public CatalogLayout catalogLayout() {
    return catalogLayout;
  }

  public boolean hasRule(RedoRule rule) {
    return (redoRuleMask & rule.getMask()) != 0;
  }
}
