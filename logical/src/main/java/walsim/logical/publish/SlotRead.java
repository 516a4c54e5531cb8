package walsim.logical.publish;

import java.util.List;
import java.util.function.Consumer;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.OutputPlugin;
import walsim.logical.decode.MessageSink;
import walsim.logical.protocol.LogicalMessage;
import walsim.wal.Lsn;

/**
 * The consumer of one read of a slot through SQL (pg_logical_slot_get_changes,
 * pg_logical_slot_peek_changes).
 */
public interface SlotRead extends MessageSink {
  /** Returns a read of all changes that {@code publications} select, which confirms them. */
  static SlotRead ofPublications(List<String> publications, Consumer<LogicalMessage> out) {
    return new SlotRead() {
      @Override
      public List<String> start(OutputPlugin plugin) {
        if (plugin != OutputPlugin.PGOUTPUT || publications.isEmpty()) {
          throw new SqlException(
              SqlState.INVALID_PARAMETER_VALUE,
              plugin == OutputPlugin.PGOUTPUT
                  ? "publication_names parameter missing"
                  : "the output plugin " + plugin.label() + " has no publications");
        }
        return publications;
      }

      @Override
      public void accept(LogicalMessage message, long lsn, int xid) {
        out.accept(message);
      }
    };
  }

  /**
   * Validates the consumer's options for the slot's {@code plugin}, and returns the publications
   * that they name.
   */
  List<String> start(OutputPlugin plugin);

  /** The read ends with the first record that ends at or after this LSN. */
  default long getUpperLsn() {
    return Lsn.MAX;
  }

  /** Whether the consumer has enough messages. It is asked between transactions. */
  default boolean isComplete() {
    return false;
  }

  /** Whether the slot advances past what was read. */
  default boolean isConfirming() {
    return true;
  }
}
