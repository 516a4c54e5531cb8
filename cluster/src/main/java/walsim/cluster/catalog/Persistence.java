package walsim.cluster.catalog;

/** The values of {@code pg_class.relpersistence}. Only a permanent relation's rows are in WAL. */
public enum Persistence {
  PERMANENT,
  UNLOGGED,
  TEMPORARY;

  static Persistence of(char code) {
    return code == 'p' ? PERMANENT : code == 'u' ? UNLOGGED : TEMPORARY;
  }
}
