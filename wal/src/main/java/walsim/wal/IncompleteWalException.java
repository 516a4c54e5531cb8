package walsim.wal;

/** An input error that a running archiver may still resolve, such as a truncated newest segment. */
public final class IncompleteWalException extends InputException {
  private static final long serialVersionUID = 1L;

  public IncompleteWalException(String message) {
    super(message);
  }
}
