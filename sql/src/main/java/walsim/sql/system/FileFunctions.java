package walsim.sql.system;

import static walsim.sql.system.SystemObjectFactory.createFunction;
import static walsim.sql.system.SystemObjectFactory.toText;

import java.util.List;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.xact.SnapshotFile;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.StatementContext;

/** pg_read_file, for the files of exported snapshots. It never accesses the file system. */
final class FileFunctions {
  private static final String SNAPSHOT_DIRECTORY = "pg_snapshots/";

  private FileFunctions() {}

  static List<SessionFunction> listFunctions() {
    return List.of(
        createFunction(
            "pg_read_file",
            "text",
            "text",
            (context, arguments) -> readFile(context, toText(arguments[0]))));
  }

  private static String readFile(StatementContext context, String path) {
    if (!path.matches(SNAPSHOT_DIRECTORY + "[^/.][^/]*")) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "pg_read_file of \"%s\" is not supported: only %sID is"
              .formatted(path, SNAPSHOT_DIRECTORY));
    }
    SnapshotFile file =
        context
            .session()
            .engine()
            .snapshotExports()
            .findFile(path.substring(SNAPSHOT_DIRECTORY.length()));
    if (file == null) {
      throw new SqlException(
          SqlState.UNDEFINED_FILE,
          "could not open file \"%s\" for reading: No such file or directory".formatted(path));
    }
    return file.formatText();
  }
}
