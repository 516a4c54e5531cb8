package walsim.logical.decode;

import walsim.logical.protocol.LogicalMessage;

/** Receives the output of a {@link Decoder}. */
@FunctionalInterface
public interface MessageSink {
  /**
   * Receives one message of the top-level transaction {@code xid}.
   *
   * @param lsn the start of a change's record, of the first change for a begin, and the end of the
   *     record that ends or prepares the transaction
   */
  void accept(LogicalMessage message, long lsn, int xid);
}
