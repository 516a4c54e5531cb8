package walsim.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;
import walsim.report.Headline;
import walsim.report.HtmlPage;
import walsim.report.ReportSection;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/** The HTML file that {@code --report} names. */
final class ReportFile {
  /** The limit on the steps of all step traces of a page together. */
  private static final int MAX_TOTAL_STEPS = 1500;

  private static final int MAX_STEPS_PER_TRACE = 500;
  private static final int MIN_STEPS_PER_TRACE = 30;

  private final @Nullable Path file;
  private final String command;
  private final List<ReportSection> sections = new ArrayList<>();

  /**
   * Validates the path before the command runs, so that an invalid one does not waste a long run.
   */
  ReportFile(Arguments arguments, String command) {
    this.command = command;
    this.file = arguments.getPath("report");
    if (file != null) {
      if (!file.toString().toLowerCase(Locale.ROOT).matches("(?s).*\\.html?")
          || Files.isDirectory(file)) {
        throw new InputException("--report needs a file whose name ends in .html, not " + file);
      }
      Path directory = requireNonNull(file.toAbsolutePath().getParent());
      if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
        throw new InputException(
            "--report cannot write " + file + ": " + directory + " is not a writable directory");
      }
    }
  }

  static Option createOption() {
    return Command.createOption(
        "report", "FILE.html", "Also write the result as one self-contained HTML page.");
  }

  /** Returns the step limit of each trace on a page with {@code traceCount} traces. */
  static int getStepLimit(int traceCount) {
    return Math.max(
        MIN_STEPS_PER_TRACE,
        Math.min(MAX_STEPS_PER_TRACE, MAX_TOTAL_STEPS / Math.max(1, traceCount)));
  }

  boolean isRequested() {
    return file != null;
  }

  /** Calls {@code sectionSupplier} only if a report was requested. */
  void addSections(Supplier<List<? extends ReportSection>> sectionSupplier) {
    if (isRequested()) {
      sections.addAll(sectionSupplier.get());
    }
  }

  /** Prints a result record, writes the page with the same text, and returns the exit code. */
  <T> int printResult(
      Arguments arguments,
      Console console,
      T result,
      Function<T, String> formatter,
      Headline headline) {
    int exitCode = console.printResult(arguments, result, formatter);
    write(console, headline, () -> formatter.apply(result));
    return exitCode;
  }

  void write(Console console, Headline headline, Supplier<String> summary) {
    Path page = file;
    if (page != null) {
      FileIo.run(() ->
          Files.writeString(
              page, HtmlPage.render("walsim " + command, headline, summary.get(), sections)));
      console.log("wrote " + page);
    }
  }
}
