package walsim.engine.type;

import org.jspecify.annotations.Nullable;

/** Supplies the text of values of regclass and the other OID alias types from a catalog. */
@FunctionalInterface
public interface ObjectNames {
  ObjectNames NONE =
      new ObjectNames() {
        @Override
        public @Nullable String findName(DataType aliasType, int oid) {
          return null;
        }
      };

  /** Returns the quoted and qualified name that PostgreSQL prints, or null if it is not known. */
  @Nullable String findName(DataType aliasType, int oid);

  /**
   * Returns the OID of the object that {@code text} names, or null if names of {@code aliasType}
   * cannot be looked up. Throws PostgreSQL's error if there is no such object.
   */
  default @Nullable Integer findOid(DataType aliasType, String text) {
    return null;
  }
}
