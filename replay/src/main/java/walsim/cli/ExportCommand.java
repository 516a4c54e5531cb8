package walsim.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.cli.Option;
import walsim.report.text.ExportText;
import walsim.server.live.NodeDirectory;
import walsim.server.output.LsnValue;
import walsim.server.status.ExportResult;
import walsim.wal.FileIo;
import walsim.wal.ReadableWal;
import walsim.wal.segment.SegmentExport;

/** {@code walsim export}. */
final class ExportCommand implements Command {
  @Override
  public String synopsis() {
    return "DIR OUT [--system-id N]";
  }

  @Override
  public String summary() {
    return "Write a node's WAL as PostgreSQL 15 segment files, with a backup_label.";
  }

  @Override
  public List<Option> options() {
    return List.of(
        Command.createOption(
            "system-id",
            "N",
            "The identifier of the cluster that will replay it (default: the node's)."));
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<Path> paths =
        arguments.getPathOperands(2, 2, "a node directory and a directory to write to");
    Optional<Long> systemId =
        arguments.parseOption("system-id", Long::parseUnsignedLong, "a system identifier");
    var node = new NodeDirectory(paths.get(0));
    node.requireNode();
    Path outputDirectory = paths.get(1);
    FileIo.validateOutputDirectory(outputDirectory, List.of(node.path()));
    try (ReadableWal wal = node.readWal()) {
      SegmentExport.Result written =
          SegmentExport.write(wal, outputDirectory, systemId.orElse(wal.systemId()));
      var result =
          new ExportResult(
              new LsnValue(written.startLsn()),
              new LsnValue(written.endLsn()),
              wal.history().timeline(),
              written.segments());
      return console.printResult(
          arguments, result, _ -> ExportText.format(result, outputDirectory));
    }
  }
}
