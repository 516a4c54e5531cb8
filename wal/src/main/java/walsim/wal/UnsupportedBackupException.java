package walsim.wal;

/** A backup in a format that walsim does not read. The backup itself may be intact. */
public final class UnsupportedBackupException extends InputException {
  private static final long serialVersionUID = 1L;

  public UnsupportedBackupException(String message) {
    super(message);
  }
}
