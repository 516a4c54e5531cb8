package walsim.check;

import walsim.engine.error.SqlException;

/**
 * Checks that no client gets an internal error (SQLSTATE class XX), even if the scenario expects
 * one.
 */
public final class ErrorCheck {
  public static final String NAME = "no-unexpected-error";

  private ErrorCheck() {}

  public static void checkError(String client, SqlException error, Violations violations) {
    if (error.state().code().startsWith("XX")) {
      violations.add(NAME, client + " got " + error.describe());
    }
  }
}
