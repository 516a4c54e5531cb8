package walsim.analysis.divergence;

import static walsim.analysis.divergence.KeyMarks.mixHash;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangedTable;
import walsim.cluster.catalog.CatalogRow;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.ArrayValue;
import walsim.engine.type.Datum;
import walsim.engine.type.TypeLayout;

/**
 * A table's columns in a unique constraint, or on one side of a foreign key.
 *
 * @param constraintOid that of the root constraint, which all partitions share
 */
record ConstraintKey(int constraintOid, Role role, List<Integer> columnIndexes) {
  private static final int PG_CONSTRAINT = 2606;
  private static final TypeLayout SMALLINT_LAYOUT = new TypeLayout(Short.BYTES, Short.BYTES);

  /** What the columns are to the constraint. */
  enum Role {
    UNIQUE,
    REFERENCING,
    REFERENCED
  }

  /** Returns the keys of each table of a database, by the table's OID. */
  static Map<Integer, Set<ConstraintKey>> readKeys(DatabaseCatalog catalog) {
    var rowsByOid = new HashMap<Integer, CatalogRow>();
    catalog.scanCatalog(PG_CONSTRAINT, row -> rowsByOid.put(row.getInt32("oid"), row));
    var keysByTable = new HashMap<Integer, Set<ConstraintKey>>();
    for (CatalogRow row : rowsByOid.values()) {
      List<Role> roles =
          switch (row.getChar("contype")) {
            case 'u' -> List.of(Role.UNIQUE);
            case 'f' -> List.of(Role.REFERENCING, Role.REFERENCED);
            default -> List.of();
          };
      for (Role role : roles) {
        boolean isReferenced = role == Role.REFERENCED;
        keysByTable
            .computeIfAbsent(
                row.getInt32(isReferenced ? "confrelid" : "conrelid"), _ -> new LinkedHashSet<>())
            .add(
                new ConstraintKey(
                    findRootOid(row, rowsByOid),
                    role,
                    readColumnIndexes(
                        catalog.readValue(row, isReferenced ? "confkey" : "conkey"))));
      }
    }
    return keysByTable;
  }

  /** The limit on {@code depth} ends a cycle in a corrupted catalog. */
  private static int findRootOid(CatalogRow constraint, Map<Integer, CatalogRow> rowsByOid) {
    CatalogRow root = constraint;
    for (int depth = 0; depth < rowsByOid.size(); depth++) {
      CatalogRow parent = rowsByOid.get(root.getInt32("conparentid"));
      if (parent == null) {
        break;
      }
      root = parent;
    }
    return root.getInt32("oid");
  }

  private static List<Integer> readColumnIndexes(@Nullable Datum numbers) {
    var indexes = new ArrayList<Integer>();
    if (numbers != null) {
      for (Datum number : ArrayValue.readElements(numbers, SMALLINT_LAYOUT)) {
        indexes.add(number == null ? -1 : number.getUint16(0) - 1);
      }
    }
    return indexes;
  }

  /**
   * Hashes the text of the values, since the two sides of a foreign key may differ in type. Returns
   * null if there is no row, or if a column is null or has been dropped.
   */
  @Nullable Long hashValues(ChangedTable table, @Nullable TupleDecoder row) {
    if (row == null) {
      return null;
    }
    long hash = mixHash(mixHash(0, table.database().oid()), constraintOid);
    for (int index : columnIndexes) {
      ChangedTable.StoredColumn column = findColumn(table, index);
      if (column == null || row.isNull(index)) {
        return null;
      }
      String text = column.type().formatText(row.requireValue(index), table.textFormat());
      hash = mixHash(hash, text.length());
      for (int i = 0; i < text.length(); i++) {
        hash = mixHash(hash, text.charAt(i));
      }
    }
    return hash;
  }

  private static ChangedTable.@Nullable StoredColumn findColumn(ChangedTable table, int index) {
    for (ChangedTable.StoredColumn column : table.columns()) {
      if (column.index() == index) {
        return column;
      }
    }
    return null;
  }
}
