package walsim.cluster.catalog;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.ObjectNames;
import walsim.engine.type.TextFormat;
import walsim.sql.QuotedNames;
import walsim.wal.PostgresVersion;

/**
 * The text of OID alias values under a search path (regclassout and the like). It reads each system
 * catalog once, at the first value that needs it, so replay must not advance while it is in use.
 */
public final class CatalogObjectNames implements ObjectNames {
  private static final String KEYWORDS_OF_16 =
      "json_array json_arrayagg json_object json_objectagg system_user";
  private static final String KEYWORDS_OF_17 =
      "json json_exists json_query json_scalar json_serialize json_table json_value merge_action";

  /** The catalog of an alias type, and the prefix of its name and namespace columns. */
  private record Source(int catalogOid, String columnPrefix) {}

  private static final Map<String, Source> SOURCES_BY_TYPE =
      Map.of(
          "regclass", new Source(CatalogTables.PG_CLASS, "rel"),
          "regtype", new Source(CatalogIndex.TYPE_BY_OID.tableOid(), "typ"),
          "regnamespace", new Source(CatalogIndex.NAMESPACE_BY_OID.tableOid(), "nsp"),
          "regdatabase", new Source(CatalogTables.PG_DATABASE, "dat"),
          "regproc", new Source(1255, "pro"),
          "regrole", new Source(1260, "rol"),
          "regdictionary", new Source(3600, "dict"),
          "regconfig", new Source(3602, "cfg"));

  /**
   * @param schema null for a kind of object that is not in a schema
   * @param elementOid the element type of an array type, and otherwise 0
   */
  private record Entry(@Nullable String schema, String name, int elementOid) {}

  /** A catalog's objects, and for each name the schemas in the search path that have it. */
  private record Listing(Map<Integer, Entry> entries, Map<String, List<String>> schemasByName) {}

  private final DatabaseCatalog catalog;
  private final List<String> searchPath;
  private final Map<String, Listing> listingsByType = new HashMap<>();

  /** The words that only later versions than the cluster's quote. */
  private final List<String> laterKeywords;

  private CatalogObjectNames(
      DatabaseCatalog catalog, List<String> searchPath, PostgresVersion version) {
    this.catalog = catalog;
    this.searchPath = searchPath;
    String keywords =
        switch (version) {
          case V14, V15 -> KEYWORDS_OF_16 + " " + KEYWORDS_OF_17;
          case V16 -> KEYWORDS_OF_17;
          case V17, V18, V19 -> "";
        };
    laterKeywords = keywords.isEmpty() ? List.of() : List.of(keywords.split(" ", -1));
  }

  /** Returns {@link DatabaseCatalog#createTextFormat} with the names of the catalog's objects. */
  public static TextFormat createTextFormat(
      DatabaseCatalog catalog, ZoneId timeZone, List<String> searchPath) {
    TextFormat format = catalog.createTextFormat(timeZone);
    return new TextFormat(
        timeZone,
        format.encoding(),
        format.version(),
        new CatalogObjectNames(catalog, searchPath, format.version()));
  }

  @Override
  public @Nullable String findName(DataType aliasType, int oid) {
    Source source = SOURCES_BY_TYPE.get(aliasType.name());
    if (source == null) {
      return null;
    }
    Listing listing = listingsByType.computeIfAbsent(aliasType.name(), _ -> readListing(source));
    Entry entry = listing.entries().get(oid);
    if (entry == null) {
      return Integer.toUnsignedString(oid);
    }
    return switch (aliasType.name()) {
      case "regtype" -> formatTypeName(listing, oid, entry);
      case "regproc" -> findFunctionName(listing, entry);
      default -> formatName(listing, entry);
    };
  }

  private Listing readListing(Source source) {
    var listing = new Listing(new HashMap<>(), new HashMap<>());
    String schemaColumn = source.columnPrefix() + "namespace";
    catalog.scanCatalog(
        source.catalogOid(),
        row -> {
          String name = catalog.getName(row, source.columnPrefix() + "name");
          String schema =
              row.hasFixedColumn(schemaColumn)
                  ? catalog.getSchemaName(row.getInt32(schemaColumn))
                  : null;
          // int2vector and oidvector have the subscripts of arrays, but plain storage.
          boolean isArray =
              row.hasFixedColumn("typsubscript")
                  && row.getInt32("typsubscript") == TypeCache.ARRAY_SUBSCRIPT_HANDLER
                  && row.getChar("typstorage") != 'p';
          listing
              .entries()
              .put(
                  row.getInt32("oid"),
                  new Entry(schema, name, isArray ? row.getInt32("typelem") : 0));
          if (schema != null && searchPath.contains(schema)) {
            listing.schemasByName().computeIfAbsent(name, _ -> new ArrayList<>()).add(schema);
          }
        });
    return listing;
  }

  /** Omits the schema if the search path finds the object by its name. */
  private String formatName(Listing listing, Entry entry) {
    String schema = entry.schema();
    List<String> schemas = listing.schemasByName().getOrDefault(entry.name(), List.of());
    return schema == null
            || schema.equals(searchPath.stream().filter(schemas::contains).findFirst().orElse(null))
        ? quoteName(entry.name())
        : quoteName(schema) + "." + quoteName(entry.name());
  }

  private String quoteName(String name) {
    return laterKeywords.contains(name) ? name : QuotedNames.formatName(name);
  }

  private String formatTypeName(Listing listing, int oid, Entry entry) {
    Entry element = listing.entries().get(entry.elementOid());
    DataType builtIn = DataTypes.findBuiltIn(oid);
    if (builtIn != null) {
      return builtIn.name();
    }
    return element == null ? formatName(listing, entry) : formatName(listing, element) + "[]";
  }

  /**
   * An overloaded name is qualified. Returns null if the first schema in the search path may hide
   * the other functions of that name, which depends on their argument types.
   */
  private @Nullable String findFunctionName(Listing listing, Entry entry) {
    List<String> schemas = listing.schemasByName().getOrDefault(entry.name(), List.of());
    String schema = entry.schema();
    if (schema != null && Collections.frequency(schemas, schema) > 1) {
      return quoteName(schema) + "." + quoteName(entry.name());
    }
    return schemas.size() > 1 ? null : formatName(listing, entry);
  }
}
