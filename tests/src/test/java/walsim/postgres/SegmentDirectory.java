package walsim.postgres;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import walsim.support.ChildProcess;
import walsim.wal.FileIo;
import walsim.wal.segment.SegmentFile;

/** A directory of WAL segments in a sandbox, and what real PostgreSQL makes of it. */
public record SegmentDirectory(Sandbox sandbox, Path directory) {
  private static final Pattern START_FILE = Pattern.compile("\\(file (\\w+)\\)");
  private static final Pattern LINE_LSN = Pattern.compile("lsn: ([^,]+),");

  /** The segment files, oldest first. */
  public List<Path> listFiles() {
    return FileIo.listDirectory(directory).stream()
        .filter(file -> SegmentFile.of(file) != null)
        .toList();
  }

  SegmentDirectory copy(String name) {
    Path copy = sandbox.directory().resolve(name);
    sandbox.copy(directory, copy);
    return new SegmentDirectory(sandbox, copy);
  }

  /** Drops the segments before a backup's start. */
  void removeSegmentsBefore(Path backup) {
    String first = findGroup(START_FILE, FileIo.readLines(backup.resolve("backup_label")).get(0));
    listFiles().stream()
        .filter(file -> file.getFileName().toString().compareTo(first) < 0)
        .forEach(FileIo::deleteTree);
  }

  /** pg_waldump of all segments, which must be of one timeline. */
  public ProcessBuilder buildWaldumpCommand(Object... options) {
    return buildWaldumpCommandFor(listFiles(), options);
  }

  private ProcessBuilder buildWaldumpCommandFor(List<Path> files, Object... options) {
    Stream<Path> range = Stream.of(files.get(0), files.getLast());
    return sandbox.buildCommand("pg_waldump", Stream.concat(Stream.of(options), range).toArray());
  }

  /**
   * What pg_waldump lists, timeline after timeline. Its exit code means nothing, as it takes the
   * end of WAL for an error.
   */
  List<String> readWaldumpLines() {
    return listFiles().stream()
        .collect(groupingBy(SegmentDirectory::getTimelinePrefix, TreeMap::new, toList()))
        .values()
        .stream()
        .flatMap(files -> ChildProcess.run(buildWaldumpCommandFor(files)).out().lines())
        .distinct()
        .toList();
  }

  private static String getTimelinePrefix(Path segment) {
    return segment.getFileName().toString().substring(0, 8);
  }

  String findLastRecordLsn() {
    List<String> lines = readWaldumpLines();
    return findGroup(LINE_LSN, lines.getLast());
  }

  /** Gives a stopped server this WAL in place of its own. */
  public PostgresProcess install(PostgresProcess server) {
    Path wal = server.dataDirectory().resolve("pg_wal");
    FileIo.deleteTree(wal);
    sandbox.copy(directory, wal);
    Path label = wal.resolve("backup_label");
    if (Files.exists(label)) {
      FileIo.run(() -> Files.move(label, server.dataDirectory().resolve(label.getFileName())));
    }
    return server;
  }

  /**
   * Has a stopped server replay this WAL as a standby and shut down. The last record must be a
   * checkpoint, or the server does not write its pages.
   */
  PostgresProcess replayOn(PostgresProcess server) {
    return replayOn(server, findLastRecordLsn());
  }

  PostgresProcess replayOn(PostgresProcess server, String lastLsn) {
    install(server)
        .enableStandbyMode()
        .setParameter("fsync", "off")
        .setParameter("hot_standby", "off")
        .setParameter("recovery_target_lsn", lastLsn)
        .setParameter("recovery_target_action", "shutdown")
        .launch()
        .onExit()
        .join();
    if (!server.readLog().contains("shutdown at recovery target")) {
      throw new AssertionError("PostgreSQL did not replay it all:\n" + server.readLog());
    }
    return server;
  }

  private static String findGroup(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.find()) {
      throw new AssertionError(pattern + " is not in: " + text);
    }
    return matcher.group(1);
  }
}
