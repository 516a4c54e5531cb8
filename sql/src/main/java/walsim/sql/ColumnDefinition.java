package walsim.sql;

import walsim.engine.type.DataType;

/**
 * A column of a system view or of a query result.
 *
 * @param typeModifier as pg_attribute.atttypmod; -1 for none
 */
public record ColumnDefinition(String name, DataType type, int typeModifier) {
  public ColumnDefinition(String name, DataType type) {
    this(name, type, -1);
  }
}
