package walsim.cluster.catalog;

/**
 * A row of {@code pg_collation}. The collation {@code default} has its database's locale.
 *
 * @param provider {@code c} (libc), {@code i} (ICU) or {@code b} (builtin)
 * @param locale LC_COLLATE for libc, and the provider's own locale otherwise
 */
public record CollationDefinition(
    int oid, String name, char provider, String locale, boolean isDeterministic) {
  public static final int DEFAULT_OID = 100;

  /** Whether it orders strings by their bytes (collate_is_c). */
  public boolean isByteOrder() {
    return provider == 'b' || (provider == 'c' && (locale.equals("C") || locale.equals("POSIX")));
  }
}
