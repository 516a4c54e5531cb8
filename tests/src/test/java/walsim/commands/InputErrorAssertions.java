package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.assertj.core.api.AbstractStringAssert;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.wal.FileIo;

/**
 * Asserts the result of invalid input: exit code 2, a one-line error, and no file created or
 * changed.
 */
public final class InputErrorAssertions {
  private InputErrorAssertions() {}

  /**
   * Runs a command that must not modify {@code tree}, and returns an assertion on its error
   * message.
   */
  public static AbstractStringAssert<?> assertInputError(Path tree, Object... arguments) {
    Map<Path, String> before = computeChecksums(tree);
    CommandResult result = InProcessWalsim.run(arguments);
    assertThat(computeChecksums(tree)).isEqualTo(before);
    return assertInputError(result);
  }

  public static AbstractStringAssert<?> assertInputError(CommandResult result) {
    assertThat(result.exitCode()).as(result.toString()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    return assertThat(result.err()).startsWith("walsim: ").hasLineCount(1);
  }

  static Map<Path, String> computeChecksums(Path tree) {
    var checksums = new TreeMap<Path, String>();
    for (Path entry : FileIo.listDirectory(tree)) {
      if (Files.isDirectory(entry)) {
        checksums.put(entry, "directory");
        checksums.putAll(computeChecksums(entry));
      } else {
        var sum = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
        long size = FileIo.call(() -> Files.copy(entry, sum));
        checksums.put(entry, size + " bytes, CRC " + sum.getChecksum().getValue());
      }
    }
    return checksums;
  }
}
