package walsim.cluster.catalog;

/**
 * A row of {@code pg_database}.
 *
 * @param tablespace the OID of its default tablespace
 */
public record Database(int oid, String name, int tablespace) {}
