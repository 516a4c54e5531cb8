package walsim.cluster.catalog;

/**
 * A row of {@code pg_attribute}.
 *
 * @param number the one-based position, which counts dropped columns
 * @param typeOid 0 for a dropped column
 * @param collationOid 0 if the type has no collation
 * @param identity {@code a} (always), {@code d} (by default) or 0
 * @param generated {@code s} (stored), {@code v} (virtual: the tuple has a null) or 0
 */
public record Column(
    int number,
    String name,
    int typeOid,
    int typeModifier,
    int collationOid,
    boolean isDropped,
    boolean isNotNull,
    char identity,
    char generated) {}
