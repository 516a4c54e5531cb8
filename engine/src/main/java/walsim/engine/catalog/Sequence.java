package walsim.engine.catalog;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.wal.RelFileLocator;

/**
 * A sequence (pg_sequence). Its current value is on the only page of its file.
 *
 * @param ownerTable the OID of the table of its serial column, or {@link #NO_OWNER}
 */
public record Sequence(String name, int oid, int file, int ownerTable, Options options)
    implements CatalogEntry, Relation {
  public static final int NO_OWNER = 0;

  /** The parameters of CREATE SEQUENCE. {@code type} is an integer type. */
  public record Options(
      DataType type, long start, long increment, long minimum, long maximum, boolean cycles) {
    /** Counts up from 1 to the maximum of {@code type}. */
    public static Options of(DataType type) {
      return new Options(type, 1, 1, 1, getTypeMaximum(type), false);
    }

    private static long getTypeMaximum(DataType type) {
      return Long.MAX_VALUE >> (Long.SIZE - type.layout().length() * Byte.SIZE);
    }

    /** Throws SQLSTATE 22023 unless the options are consistent (init_params). */
    public void requireValid() {
      long limit = getTypeMaximum(type);
      String outOfRange = ") is out of range for sequence data type " + type;
      require(increment != 0, "INCREMENT must not be zero");
      require(maximum <= limit && maximum >= -limit - 1, "MAXVALUE (" + maximum + outOfRange);
      require(minimum <= limit && minimum >= -limit - 1, "MINVALUE (" + minimum + outOfRange);
      require(
          minimum < maximum,
          "MINVALUE (" + minimum + ") must be less than MAXVALUE (" + maximum + ")");
      require(
          start >= minimum,
          "START value (" + start + ") cannot be less than MINVALUE (" + minimum + ")");
      require(
          start <= maximum,
          "START value (" + start + ") cannot be greater than MAXVALUE (" + maximum + ")");
    }

    private static void require(boolean condition, String message) {
      if (!condition) {
        throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, message);
      }
    }
  }

  public RelFileLocator locator() {
    return Table.createLocator(file);
  }
}
