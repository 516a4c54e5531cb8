package walsim.wal;

/**
 * What must be known of a version's system catalog before {@code pg_attribute} can describe the
 * rest. Offsets are in bytes from the first column.
 *
 * @param attributeNumberOffset of {@code pg_attribute.attnum}
 * @param databaseTablespaceOffset of {@code pg_database.dattablespace}
 * @param maxMappingCount the number of slots in {@code pg_filenode.map}
 */
public record CatalogLayout(
    int attributeNumberOffset, int databaseTablespaceOffset, int maxMappingCount) {}
