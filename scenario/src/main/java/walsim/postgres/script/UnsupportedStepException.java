package walsim.postgres.script;

/** A script cannot state a step or a setting. The message is the reason. */
final class UnsupportedStepException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UnsupportedStepException(String reason) {
    super(reason);
  }
}
