package walsim.cluster.catalog;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.ArrayValue;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.wal.RelFileLocator;

/** Decodes the rows of {@code pg_index} and {@code pg_collation}. */
final class IndexCatalog {
  private static final int OPTION_DESCENDING = 1;
  private static final int OPTION_NULLS_FIRST = 2;
  private static final int ANY_ENCODING = -1;

  private final DatabaseCatalog catalog;

  IndexCatalog(DatabaseCatalog catalog) {
    this.catalog = catalog;
  }

  List<Index> readIndexes(Relation table) {
    var indexes = new ArrayList<Index>();
    for (CatalogRow row : catalog.findRows(CatalogIndex.INDEX_BY_TABLE, table.oid())) {
      // Concurrent DDL may be between the insertions into pg_class and pg_index.
      catalog
          .findRelation(row.getInt32("indexrelid"))
          .ifPresent(relation -> indexes.add(createIndex(relation, row)));
    }
    indexes.sort(Comparator.comparing(index -> index.relation().oid(), Integer::compareUnsigned));
    return List.copyOf(indexes);
  }

  private Index createIndex(Relation relation, CatalogRow row) {
    int keyCount = row.getInt16("indnkeyatts");
    int[] columns = readVector(row, "indkey", DataTypes.INT2, keyCount);
    int[] classes = readVector(row, "indclass", DataTypes.OID, keyCount);
    int[] collations = readVector(row, "indcollation", DataTypes.OID, keyCount);
    int[] options = readVector(row, "indoption", DataTypes.INT2, keyCount);
    var keys = new ArrayList<Index.Key>();
    for (int i = 0; i < keyCount; i++) {
      keys.add(
          new Index.Key(
              columns[i],
              classes[i],
              collations[i],
              (options[i] & OPTION_DESCENDING) != 0,
              (options[i] & OPTION_NULLS_FIRST) != 0));
    }
    return new Index(
        relation,
        row.getInt32("indrelid"),
        List.copyOf(keys),
        row.getBoolean("indisprimary"),
        row.getBoolean("indisunique"),
        row.getBoolean("indimmediate"),
        row.getBoolean("indisreplident"),
        catalog.readValue(row, "indpred") != null,
        row.getBoolean("indisvalid") && row.getBoolean("indisready") && row.getBoolean("indislive"),
        row.getBoolean("indcheckxmin"));
  }

  private int[] readVector(CatalogRow row, String column, DataType elementType, int minLength) {
    Datum vector = catalog.readValue(row, column);
    try {
      List<@Nullable Datum> elements =
          vector == null ? List.of() : ArrayValue.readElements(vector, elementType.layout());
      var values = new int[Math.max(0, minLength)];
      for (int i = 0; i < values.length; i++) {
        Datum element = i < elements.size() ? elements.get(i) : null;
        if (element == null) {
          throw new CorruptDataException("element " + i + " is missing");
        }
        values[i] = (int) element.toLong();
      }
      return values;
    } catch (CorruptDataException e) {
      throw catalog.createCorruptionError("pg_index." + column + " is invalid: " + e.getMessage());
    }
  }

  /** REINDEX CONCURRENTLY adds a second index, and only one of the two is valid. */
  ToastFiles readToastFiles(int oid) {
    Relation toast = catalog.findRelation(oid).orElse(null);
    if (toast != null && toast.kind() == RelationKind.TOAST_TABLE) {
      for (CatalogRow row : catalog.findRows(CatalogIndex.INDEX_BY_TABLE, oid)) {
        RelFileLocator index = catalog.requireRelation(row.getInt32("indexrelid")).locator();
        if (row.getBoolean("indisvalid") && index != null && toast.locator() != null) {
          return new ToastFiles(
              toast.locator(), index, toast.name(), catalog.isCompleteIndex(index));
        }
      }
    }
    throw new CorruptDataException(
        "there is no TOAST table with OID " + Integer.toUnsignedString(oid) + " and a valid index");
  }

  List<CollationDefinition> findCollations(String name) {
    int encoding = catalog.readDatabaseRow().getInt32("encoding");
    var found = new ArrayList<CollationDefinition>();
    catalog.scanCatalog(
        CatalogIndex.COLLATION_BY_OID.tableOid(),
        row -> {
          int collationEncoding = row.getInt32("collencoding");
          if ((collationEncoding == ANY_ENCODING || collationEncoding == encoding)
              && catalog.getName(row, "collname").equals(name)) {
            found.add(readCollation(row));
          }
        });
    return found;
  }

  CollationDefinition readCollation(CatalogRow row) {
    int oid = row.getInt32("oid");
    char provider = row.getChar("collprovider");
    String locale;
    if (oid == CollationDefinition.DEFAULT_OID) {
      CatalogRow database = catalog.readDatabaseRow();
      provider =
          database.hasFixedColumn("datlocprovider") ? database.getChar("datlocprovider") : 'c';
      locale = readLocale(database, "dat", provider);
    } else {
      locale = readLocale(row, "coll", provider);
    }
    return new CollationDefinition(
        oid,
        catalog.getName(row, "collname"),
        provider,
        locale,
        row.getBoolean("collisdeterministic"));
  }

  /** A provider other than libc has its own column, whose name depends on the version. */
  private String readLocale(CatalogRow row, String prefix, char provider) {
    String locale = provider == 'c' ? null : catalog.readText(row, prefix + "locale");
    if (locale == null && provider != 'c') {
      locale = catalog.readText(row, prefix + "iculocale");
    }
    return locale != null
        ? locale
        : Objects.requireNonNullElse(catalog.readText(row, prefix + "collate"), "");
  }
}
