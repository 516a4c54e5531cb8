package walsim.sql.system;

import java.util.Locale;

/** The functions that return the changes of a logical slot. */
enum SlotChangesFunction {
  GET_CHANGES,
  PEEK_CHANGES,
  GET_BINARY_CHANGES,
  PEEK_BINARY_CHANGES;

  String label() {
    return "pg_logical_slot_" + name().toLowerCase(Locale.ROOT);
  }

  boolean isBinary() {
    return this == GET_BINARY_CHANGES || this == PEEK_BINARY_CHANGES;
  }

  /** Whether the slot advances past the returned changes. */
  boolean isConfirming() {
    return this == GET_CHANGES || this == GET_BINARY_CHANGES;
  }
}
