package walsim.primary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Predicate;
import walsim.engine.Transaction;
import walsim.engine.catalog.Catalog;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;

/** Validates and generates the names of tables, indexes and sequences, which share a namespace. */
final class RelationNames {
  private RelationNames() {}

  /** Reserves an unused name until the transaction ends, after waiting for another creator. */
  static void reserveName(Transaction transaction, String name) {
    if (name.isEmpty() || name.indexOf('\0') >= 0 || getByteCount(name) > Table.MAX_NAME_BYTES) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "a relation's name must have 1 to 63 bytes");
    }
    if (transaction.getCatalogSnapshot().hasRelation(name)) {
      throw createDuplicateError(name);
    }
    transaction.acquireLock(Catalog.createNameLockTag(name), LockMode.EXCLUSIVE, true);
    if (transaction.getCatalogSnapshot().hasRelation(name)) {
      throw new SqlException(
          SqlState.UNIQUE_VIOLATION,
          "duplicate key value violates unique constraint \"pg_type_typname_nsp_index\"");
    }
  }

  /** Reserves {@code name} unless a relation has it, or another transaction has reserved it. */
  static boolean tryReserveName(Transaction transaction, String name) {
    return !transaction.getCatalogSnapshot().hasRelation(name)
        && transaction.acquireLock(Catalog.createNameLockTag(name), LockMode.EXCLUSIVE, false);
  }

  static SqlException createDuplicateError(String name) {
    return new SqlException(SqlState.DUPLICATE_TABLE, "relation \"" + name + "\" already exists");
  }

  /**
   * Returns {@code table_columns_label}, with a number appended if it is taken
   * (ChooseRelationName). {@code columns} may be empty.
   */
  static String chooseName(String table, String columns, String label, Predicate<String> isTaken) {
    String name = joinParts(table, columns, label);
    for (int suffix = 1; isTaken.test(name); suffix++) {
      name = joinParts(table, columns, label + suffix);
    }
    return name;
  }

  /** Shortens the longer part until the name fits (makeObjectName). */
  private static String joinParts(String table, String columns, String label) {
    int available = Table.MAX_NAME_BYTES - label.length() - (columns.isEmpty() ? 1 : 2);
    int tableBytes = getByteCount(table);
    int columnBytes = getByteCount(columns);
    while (tableBytes + columnBytes > available) {
      if (tableBytes > columnBytes) {
        tableBytes--;
      } else {
        columnBytes--;
      }
    }
    return clipText(table, tableBytes)
        + (columns.isEmpty() ? "" : "_" + clipText(columns, columnBytes))
        + "_"
        + label;
  }

  /** Returns the longest prefix of whole characters that has at most {@code maxBytes} in UTF-8. */
  static String clipText(String text, int maxBytes) {
    byte[] bytes = text.getBytes(UTF_8);
    int length = Math.min(maxBytes, bytes.length);
    while (length < bytes.length && (bytes[length] & 0xC0) == 0x80) {
      length--;
    }
    return new String(bytes, 0, length, UTF_8);
  }

  private static int getByteCount(String text) {
    return text.getBytes(UTF_8).length;
  }
}
