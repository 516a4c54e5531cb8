package walsim.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import walsim.engine.runtime.live.Processes;
import walsim.support.ClientPrograms;

/** One psql process, which reads commands from a pipe. */
final class PsqlSession implements AutoCloseable {
  private static final String END_MARKER = "end of output";

  private final Process process;
  private final BufferedReader output;

  PsqlSession(ClientPrograms server) throws IOException {
    process = server.buildCommand("psql", "-X").redirectErrorStream(true).start();
    output = process.inputReader(UTF_8);
  }

  /** Returns the non-empty lines that {@code command} prints, without trailing spaces. */
  List<String> execute(String command) throws IOException {
    process.getOutputStream().write((command + "\n\\echo " + END_MARKER + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    var lines = new ArrayList<String>();
    for (String line = output.readLine(); !END_MARKER.equals(line); line = output.readLine()) {
      if (line == null) {
        Processes.awaitExit(process);
        break;
      }
      if (!line.isBlank()) {
        lines.add(line.stripTrailing());
      }
    }
    return lines;
  }

  /** psql exits when the server has terminated its session. */
  boolean isAlive() {
    return process.isAlive();
  }

  @Override
  public void close() {
    Processes.awaitExit(process.destroyForcibly());
  }
}
