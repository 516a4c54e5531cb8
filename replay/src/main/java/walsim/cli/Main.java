package walsim.cli;

import static java.util.Objects.requireNonNull;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import walsim.engine.error.NameSuggester;
import walsim.wal.InputException;

/** The walsim program. */
public final class Main {
  static final int OK = 0;
  static final int CHECK_FAILED = 1;
  static final int BAD_INPUT = 2;
  static final int INTERNAL_ERROR = 3;

  private Main() {}

  public static void main(String[] arguments) {
    JvmConfiguration.setSystemProperties();
    String trainingGroup = System.getProperty(AotTrainingRun.GROUP_PROPERTY);
    if (CommandGroup.SCENARIOS.commandNames().contains(arguments.length > 0 ? arguments[0] : "")
        || AotTrainingRun.SCENARIOS_GROUP.equals(trainingGroup)) {
      // A simulation checks the engine's invariants too. No engine class is initialized yet.
      Main.class.getClassLoader().setPackageAssertionStatus("walsim", true);
    }
    var console =
        new Console(
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err),
            true);
    System.exit(
        trainingGroup == null
            ? run(arguments, console)
            : new AotTrainingRun(console).runGroup(trainingGroup));
  }

  /**
   * Runs a command inside another program, and returns the exit code. It changes neither the signal
   * handlers nor the properties of that JVM.
   */
  public static int execute(String[] arguments, OutputStream out, OutputStream err) {
    return run(arguments, new Console(out, err, false));
  }

  /** Creates only the named command, because each class takes time to load. */
  private static Command createCommand(String name) {
    return switch (name) {
      case "failover" -> new FailoverCommand();
      case "primary" -> new StartNodeCommand(false);
      case "standby" -> new StartNodeCommand(true);
      case "subscriber" -> new SubscriberCommand();
      case "promote" -> new PromoteCommand();
      case "status" -> new StatusCommand();
      case "replay" -> new ReplayCommand();
      case "dump" -> new DumpCommand();
      case "conflicts" -> new ConflictsCommand();
      case "query" -> new QueryCommand();
      case "changes" -> new ChangesCommand();
      case "verify" -> new VerifyCommand();
      case "divergence" -> new DivergenceCommand();
      case "scenario" -> new ScenarioCommand();
      case "explore" -> new ExploreCommand();
      case "backup" -> new BackupCommand();
      case "rewind" -> new RewindCommand();
      case "export" -> new ExportCommand();
      case "--version", "-V" -> new VersionCommand();
      default -> {
        String hint = NameSuggester.formatSuggestion(name, CommandGroup.listAllCommandNames());
        throw new InputException(
            "there is no command \""
                + name
                + "\""
                + (hint.isEmpty() ? "; see \"walsim --help\"" : hint));
      }
    };
  }

  private static int run(String[] arguments, Console console) {
    int exitCode = runCommand(arguments, console);
    Optional<IOException> outputError = console.getOutputStream().findError();
    if (outputError.isEmpty()) {
      return exitCode;
    }
    return logError(
        console,
        exitCode == INTERNAL_ERROR ? INTERNAL_ERROR : BAD_INPUT,
        "could not write to standard output, so the result is incomplete: "
            + outputError.get().getMessage());
  }

  private static int runCommand(String[] arguments, Console console) {
    try {
      if (arguments.length == 0) {
        throw new InputException(
            "name a command, such as \"walsim failover\"; see \"walsim --help\"");
      }
      if (List.of("--help", "-h", "help").contains(arguments[0])) {
        console.print(
            arguments.length > 1
                ? Help.formatCommandHelp(arguments[1], createCommand(arguments[1]))
                : Help.formatOverview(Main::createCommand));
        return OK;
      }
      Command command = createCommand(arguments[0]);
      var parsed =
          new Arguments(arguments[0], command, Arrays.copyOfRange(arguments, 1, arguments.length));
      if (parsed.has("help")) {
        console.print(Help.formatCommandHelp(arguments[0], command));
        return OK;
      }
      return command.run(parsed, console);
    } catch (InputException | InvalidPathException e) {
      return logError(console, BAD_INPUT, String.valueOf(e.getMessage()));
    } catch (UncheckedIOException e) {
      return e.getCause() instanceof StandardOutput.WriteException
          ? OK
          : logError(console, BAD_INPUT, describeIoError(requireNonNull(e.getCause())));
    } catch (OutOfMemoryError _) {
      return logError(
          console,
          INTERNAL_ERROR,
          "out of memory: lower shared_buffers, or raise the heap with JAVA_OPTS=-Xmx...");
    } catch (RuntimeException | Error e) {
      console.logInternalError(e);
      return INTERNAL_ERROR;
    }
  }

  private static String describeIoError(IOException e) {
    return e instanceof FileSystemException problem && problem.getReason() == null
        ? problem.getFile() + describeReason(problem)
        : String.valueOf(e.getMessage());
  }

  /**
   * The JDK reports these causes only through the exception's class. The remaining one is
   * FileAlreadyExistsException, which only the creation of a directory throws here.
   */
  private static String describeReason(FileSystemException e) {
    if (e instanceof NoSuchFileException) {
      return " does not exist";
    }
    if (e instanceof AccessDeniedException) {
      return ": permission denied";
    }
    return e instanceof DirectoryNotEmptyException ? " is not empty" : " is not a directory";
  }

  private static int logError(Console console, int code, String message) {
    console.log(message);
    return code;
  }
}
