package walsim.cluster.catalog;

/**
 * A row of {@code pg_opclass}.
 *
 * @param isDefault whether it is the default for its input type, and so has that type's own order
 */
public record OperatorClass(int oid, String name, int inputTypeOid, boolean isDefault) {}
