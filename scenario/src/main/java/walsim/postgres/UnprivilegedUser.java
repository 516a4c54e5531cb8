package walsim.postgres;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/** The user that runs the servers when walsim runs as root, which PostgreSQL refuses. */
record UnprivilegedUser(int uid, int gid) {
  /** Returns empty unless this process runs as root. */
  static Optional<UnprivilegedUser> findIfRoot() {
    if (new UnixSystem().getUid() != 0) {
      return Optional.empty();
    }
    List<String> entries = FileIo.readLines(Path.of("/etc/passwd"));
    for (String name : List.of("postgres", "nobody")) {
      for (String entry : entries) {
        String[] fields = entry.split(":", -1);
        if (fields[0].equals(name)) {
          return Optional.of(
              new UnprivilegedUser(Integer.parseInt(fields[2]), Integer.parseInt(fields[3])));
        }
      }
    }
    throw new InputException(
        "PostgreSQL does not run as root, and there is no user postgres or nobody");
  }

  /**
   * Returns the command prefix. Unlike su and runuser, setpriv execs the program without forking.
   */
  List<String> getCommandPrefix() {
    return List.of("setpriv", "--reuid=" + uid, "--regid=" + gid, "--clear-groups");
  }

  void chownFile(Path file) {
    FileIo.run(() -> Files.setAttribute(file, "unix:uid", uid, NOFOLLOW_LINKS));
  }
}
