package walsim.wal;

/**
 * A record or file has a valid checksum, but is invalid or inconsistent with the page or state that
 * it modifies. The message states only the cause; the catcher adds the file or LSN.
 */
public final class MalformedWalException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public MalformedWalException(String cause) {
    super(cause);
  }
}
