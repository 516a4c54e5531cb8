package walsim.generate;

import java.util.BitSet;
import java.util.List;

/**
 * Generates the SQL for one table, and tracks the ids that the table contains if all statements
 * succeed.
 */
final class TableSqlGenerator {
  /** More rows than fit in one heap page. */
  private static final int LARGE_TABLE_ROW_COUNT = 200;

  final String name;
  private final SwarmRandom random;
  private final BitSet ids = new BitSet();
  private int highestId;

  /** The range of the last DELETE, or 0 before the first. */
  private int firstDeletedId;

  private int lastDeletedId;

  TableSqlGenerator(String name, SwarmRandom random) {
    this.name = name;
    this.random = random;
  }

  static String generateCreate(String name) {
    return "create table " + name + " (id bigint primary key, value bigint)";
  }

  /** With wide rows, a heap page has two rows, so that a few rows occupy many pages. */
  String generateCreate() {
    return random.isEnabled(Feature.WIDE_ROWS) && !random.isEnabled(Feature.LOGICAL)
        ? "create table "
            + name
            + " (id bigint primary key, value bigint, pad char(300) default '') with (fillfactor = 10)"
        : generateCreate(name);
  }

  String generateInitialInsert(boolean mayBeLarge) {
    return generateInsert(
        1,
        mayBeLarge && random.isEnabled(Feature.LARGE_TABLE)
            ? LARGE_TABLE_ROW_COUNT
            : random.isEnabled(Feature.FEW_ROWS) ? 3 : random.selectRandom(9, 12, 18));
  }

  /** Inserts up to {@code count} rows, into a gap between ids or after the highest id. */
  String generateInsert(int count) {
    int first =
        random.nextBoolean(50)
            ? ids.nextClearBit(random.nextIntInclusive(1, highestId + 1))
            : highestId + 1;
    int next = ids.nextSetBit(first);

    return generateInsert(first, next < 0 ? count : Math.min(count, next - first));
  }

  /** Inserts {@code count} rows after the highest id. */
  String generateAppend(int count) {
    return generateInsert(highestId + 1, count);
  }

  private String generateInsert(int first, int count) {
    int last = first + count - 1;
    ids.set(first, last + 1);
    highestId = Math.max(highestId, last);
    return "insert into "
        + name
        + (count == 1
            ? " values (" + first + ", 0)"
            : " select g, 0 from generate_series(" + first + ", " + last + ") g");
  }

  /**
   * Inserts more rows than fit in the minimum logical_decoding_work_mem, outside the range of the
   * other ids.
   */
  String generateBulkLoad() {
    return "insert into " + name + " select g, 0 from generate_series(10001, 12700) g";
  }

  String generateUpdate() {
    int first = selectRecentId();
    return "update "
        + name
        + " set value = value + 1"
        + formatWhereClause(first, first + random.selectRandom(0, 0, 2, 5));
  }

  String generateDelete(int count) {
    firstDeletedId = selectRecentId();
    lastDeletedId = firstDeletedId + count - 1;
    ids.clear(firstDeletedId, lastDeletedId + 1);
    return "delete from " + name + formatWhereClause(firstDeletedId, lastDeletedId);
  }

  String generateDeleteAll() {
    ids.clear();
    return "delete from " + name;
  }

  String generateTruncate() {
    ids.clear();
    return "truncate " + name;
  }

  List<String> generateRecreate() {
    ids.clear();
    return List.of("drop table " + name, generateCreate());
  }

  String generateVacuum() {
    return "vacuum "
        + (random.nextBoolean(random.isEnabled(Feature.VACUUM_TRUNCATION) ? 80 : 0)
            ? ""
            : "(truncate false) ")
        + name;
  }

  String generateFullScan() {
    return generateScan("");
  }

  String generateSelect() {
    return highestId > LARGE_TABLE_ROW_COUNT / 2 || random.nextBoolean(20)
        ? generateRangeScan()
        : generateFullScan();
  }

  /** Generates a scan that crosses the most recently deleted rows, if there are any. */
  String generateRangeScan() {
    if (lastDeletedId == 0) {
      return generateFullScan();
    }
    int margin = random.selectRandom(1, 2, 3, 6);
    return generateScan(
        formatWhereClause(Math.max(1, firstDeletedId - margin), lastDeletedId + margin));
  }

  private String generateScan(String whereClause) {
    return "select * from "
        + name
        + whereClause
        + (random.nextBoolean(50) ? " order by id desc" : "");
  }

  /** Selects an existing id near the highest, so that statements on a large table conflict. */
  private int selectRecentId() {
    int id = random.nextIntInclusive(Math.max(1, highestId - 24), Math.max(1, highestId));
    return ids.get(id)
        ? id
        : Math.max(1, ids.nextSetBit(id) < 0 ? ids.previousSetBit(id) : ids.nextSetBit(id));
  }

  private static String formatWhereClause(int first, int last) {
    return first == last ? " where id = " + first : " where id between " + first + " and " + last;
  }
}
