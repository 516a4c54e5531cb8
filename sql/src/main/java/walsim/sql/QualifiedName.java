package walsim.sql;

import org.jspecify.annotations.Nullable;

/** The name of a table, type or collation. Without a schema, the search path applies. */
public record QualifiedName(@Nullable String schema, String name) {
  /** The schema of all tables of a live node. */
  public static final String USER_SCHEMA = "public";

  public static final String SYSTEM_SCHEMA = "pg_catalog";

  /** Whether the name can refer to an object of the schema {@code candidate}. */
  public boolean allowsSchema(String candidate) {
    return schema == null || schema.equals(candidate);
  }

  @Override
  public String toString() {
    return schema == null ? name : schema + "." + name;
  }
}
