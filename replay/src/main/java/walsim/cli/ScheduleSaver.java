package walsim.cli;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import walsim.explore.ScheduleFile;

/** Saves the schedules of violations in the directory of {@code --save}. */
final class ScheduleSaver {
  private final Path directory;
  private final Console console;

  /**
   * Parses {@code --save} before the search, so that an invalid option cannot discard a search's
   * result.
   */
  ScheduleSaver(Arguments arguments, Console console) {
    this.directory = Objects.requireNonNullElse(arguments.getPath("save"), Path.of("."));
    this.console = console;
  }

  /** Returns empty if the file cannot be written, so that the violation is still reported. */
  Optional<SavedSchedule> save(Function<Path, ScheduleFile> fileFactory) {
    try {
      ScheduleFile file = fileFactory.apply(directory);
      return Optional.of(new SavedSchedule(file.saveToDirectory(directory), file));
    } catch (UncheckedIOException _) {
      console.log(
          "the schedule cannot be saved in "
              + directory
              + "; specify another directory with --save");
      return Optional.empty();
    }
  }
}
