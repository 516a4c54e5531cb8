package walsim.sql.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.TextFormat;
import walsim.sql.QualifiedName;

/** The types, collations and settings of a database, which expressions refer to. */
public interface TypeCatalog {
  TextFormat getTextFormat();

  /** Returns the type with this name in pg_type, or null. */
  @Nullable DataType findType(QualifiedName name);

  /** Returns the collation with this name, or null. */
  @Nullable Collation findCollation(QualifiedName name);

  /** Returns the database's collation, under {@link Collation#DEFAULT_OID}. */
  Collation getDefaultCollation();

  /** Lists the overloads of a function that depends on a session. */
  default List<? extends ContextFunction> listFunctions(String name) {
    return List.of();
  }
}
