package walsim.engine.lock;

import java.util.List;

/** PostgreSQL's eight table-level modes, weakest first. */
public enum LockMode {
  ACCESS_SHARE(1, "AccessShareLock", ".......X"),
  ROW_SHARE(2, "RowShareLock", "......XX"),
  ROW_EXCLUSIVE(3, "RowExclusiveLock", "....XXXX"),
  SHARE_UPDATE_EXCLUSIVE(4, "ShareUpdateExclusiveLock", "...XXXXX"),
  SHARE(5, "ShareLock", "..XX.XXX"),
  SHARE_ROW_EXCLUSIVE(6, "ShareRowExclusiveLock", "..XXXXXX"),
  EXCLUSIVE(7, "ExclusiveLock", ".XXXXXXX"),
  ACCESS_EXCLUSIVE(8, "AccessExclusiveLock", "XXXXXXXX");

  static final List<LockMode> ALL = List.of(values());

  private final int number;
  private final String label;
  private final int conflictMask;

  /** {@code row} is the mode's row of the conflict table, with an X for each conflict. */
  LockMode(int number, String label, String row) {
    this.number = number;
    this.label = label;
    int mask = 0;
    for (int i = 0; i < row.length(); i++) {
      mask |= row.charAt(i) == 'X' ? 1 << (i + 1) : 0;
    }
    this.conflictMask = mask;
  }

  public static LockMode of(int number) {

    return ALL.get(number - 1);
  }

  public int number() {
    return number;
  }

  public String label() {
    return label;
  }

  public boolean conflictsWith(LockMode other) {
    return conflictsWithAny(other.toBitMask());
  }

  int toBitMask() {
    return 1 << number;
  }

  boolean conflictsWithAny(int modes) {
    return (conflictMask & modes) != 0;
  }
}
