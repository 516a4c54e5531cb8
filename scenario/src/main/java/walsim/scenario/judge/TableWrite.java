package walsim.scenario.judge;

import walsim.sql.SchemaCommand;
import walsim.sql.Sql;

/** An INSERT, UPDATE, DELETE, TRUNCATE or DROP TABLE that has or may have succeeded. */
final class TableWrite {
  /** Its index in {@link ObservedHistory#writes}. */
  final int index;

  final TableAccess access;

  TableWrite(int index, TableAccess access) {
    this.index = index;
    this.access = access;
  }

  ModelTable getTable() {
    return access.table();
  }

  ObservedStatement getStatement() {
    return access.statement();
  }

  boolean isInsert() {
    return getStatement().sql() instanceof Sql.Insert;
  }

  boolean isDrop() {
    return getStatement().sql() instanceof SchemaCommand.Drop;
  }

  /** Whether it removes all rows, whatever its snapshot. */
  boolean isTruncation() {
    return getStatement().sql() instanceof SchemaCommand;
  }

  /** Whether it has certainly written WAL. Only then does its commit flush WAL and wait. */
  boolean hasWrittenWal() {
    return isTruncation()
        ? !(getStatement().sql() instanceof SchemaCommand.Drop drop && drop.ifExists())
        : getStatement().getRowCount() > 0;
  }
}
