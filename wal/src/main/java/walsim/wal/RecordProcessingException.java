package walsim.wal;

/**
 * A bug in walsim, and not invalid input, that occurred while a record was decoded or replayed. The
 * message contains the record's LSN.
 */
public final class RecordProcessingException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  RecordProcessingException(String message, RuntimeException cause) {
    super(message, cause);
  }
}
