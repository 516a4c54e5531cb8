package walsim.engine.error;

/** The severity of a message, lowest first in the order of client_min_messages. */
public enum Severity {
  LOG("LOG"),
  NOTICE("NOTICE"),
  WARNING("WARNING"),
  ERROR("ERROR"),
  FATAL("FATAL");

  private final String label;

  Severity(String label) {
    this.label = label;
  }

  /** The severity as clients and the server log show it. */
  public String label() {
    return label;
  }
}
