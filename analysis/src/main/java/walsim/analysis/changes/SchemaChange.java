package walsim.analysis.changes;

import walsim.cluster.catalog.Database;

/**
 * DDL that changes the name, the columns or the values of a selected table without row changes.
 *
 * @param description a predicate for a message, such as {@code renames table public.orders}
 * @param isCreation whether it only creates a table, and so cannot lose data
 */
public record SchemaChange(Database database, String description, boolean isCreation) {}
