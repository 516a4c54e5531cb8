package walsim.engine.error;

/** The optional fields of an error, other than its detail. */
public enum ErrorField {
  HINT('H'),
  /** The index of a character in the query string, counted from 1. */
  POSITION('P'),
  CONTEXT('W'),
  SCHEMA_NAME('s'),
  TABLE_NAME('t'),
  COLUMN_NAME('c'),
  CONSTRAINT_NAME('n'),
  ROUTINE('R');

  private final char code;

  ErrorField(char code) {
    this.code = code;
  }

  /** The field's type byte in an ErrorResponse message. */
  public char code() {
    return code;
  }
}
