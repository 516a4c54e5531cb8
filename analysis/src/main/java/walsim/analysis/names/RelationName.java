package walsim.analysis.names;

import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import walsim.cluster.catalog.RelationKind;
import walsim.sql.QuotedNames;

/**
 * A relation's identity and its name at one LSN.
 *
 * @param databaseOid 0 for a shared relation, whose {@code database} is null
 * @param table the table of an index or of a TOAST table; otherwise null
 */
public record RelationName(
    int databaseOid,
    int oid,
    @Nullable String database,
    String schema,
    String name,
    RelationKind kind,
    @Nullable RelationName table) {

  /** Returns the table that this relation belongs to, or this relation itself. */
  public RelationName getOwner() {
    return table == null ? this : table;
  }

  List<String> listParts() {
    return database == null ? List.of(schema, name) : List.of(database, schema, name);
  }

  /** Describes a relation whose name is unknown. */
  public static String describeOids(int databaseOid, int oid) {
    return "relation "
        + Integer.toUnsignedString(oid)
        + " of database "
        + Integer.toUnsignedString(databaseOid);
  }

  /** Such as {@code shop.public."Orders"}. It is not escaped for a terminal. */
  @Override
  public String toString() {
    var text = new StringJoiner(".");
    for (String part : listParts()) {
      text.add(QuotedNames.formatName(part));
    }
    return text.toString();
  }
}
