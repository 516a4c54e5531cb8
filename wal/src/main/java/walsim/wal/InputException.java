package walsim.wal;

/**
 * Invalid usage or input (exit code 2). The message is one sentence with the location and the
 * cause.
 */
public sealed class InputException extends RuntimeException
    permits IncompleteWalException, UnsupportedBackupException {
  private static final long serialVersionUID = 1L;

  public InputException(String message) {
    super(message);
  }

  public InputException(String message, Throwable cause) {
    super(message, cause);
  }
}
