package walsim.cli;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.cli.Option;
import walsim.wal.FileIo;
import walsim.wal.PostgresVersion;

/** {@code walsim --version}. */
final class VersionCommand implements Command {
  private record Versions(String version, List<Integer> postgresVersions) {}

  @Override
  public String synopsis() {
    return "[OPTIONS]";
  }

  @Override
  public String summary() {
    return "Print walsim's version, and the PostgreSQL versions whose WAL it reads.";
  }

  @Override
  public List<Option> options() {
    return List.of();
  }

  @Override
  public int run(Arguments arguments, Console console) {
    arguments.requireNoOperands();
    var versions =
        new Versions(
            FileIo.call(VersionCommand::readProjectVersion),
            Stream.of(PostgresVersion.values()).map(PostgresVersion::major).toList());
    return console.printResult(arguments, versions, VersionCommand::formatText);
  }

  /** Maven's resource filtering writes the project version into version.txt. */
  private static String readProjectVersion() {
    return FileIo.readResource(VersionCommand.class, "version.txt").strip();
  }

  private static String formatText(Versions versions) {
    return "walsim "
        + versions.version()
        + "\nReads the WAL of PostgreSQL "
        + versions.postgresVersions().stream()
            .map(String::valueOf)
            .collect(Collectors.joining(", "))
        + "\n";
  }
}
