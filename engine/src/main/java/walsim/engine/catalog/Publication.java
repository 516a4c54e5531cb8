package walsim.engine.catalog;

/** A set of tables whose changes subscribers get (pg_publication). */
public record Publication(int oid, String name, boolean allTables) implements CatalogEntry {
  /** A table that was added to a publication (pg_publication_rel). */
  public record Member(int publication, int table) implements CatalogEntry {}
}
