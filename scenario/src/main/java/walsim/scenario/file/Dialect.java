package walsim.scenario.file;

/** The SQL and the settings that a scenario file may have. */
public enum Dialect {
  /** Only what walsim implements. Anything else is an error with its file and line. */
  WALSIM,
  /** Any SQL and any setting, which a real server validates. Only real servers can run the file. */
  POSTGRES
}
