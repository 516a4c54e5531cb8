package walsim.cli;

import java.nio.file.Path;
import java.util.List;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.server.wire.ListenOptions;
import walsim.server.wire.PasswordFile;
import walsim.wal.InputException;

/** {@code --listen}, {@code --port} and {@code --password-file}: where a command serves clients. */
final class ClientOptions {
  private static final String DEFAULT_PASSWORD_FILE = "password";
  private static final int MAX_PORT = 65_535;

  private ClientOptions() {}

  static List<Option> listOptions() {
    return List.of(
        Command.createOption(
            "listen", "DIR", "Serve PostgreSQL clients on a socket in DIR, as in psql -h DIR."),
        Command.createOption(
            "port", "N", "Serve clients on 127.0.0.1, with a password; 0 selects a free port."),
        Command.createOption(
            "password-file", "FILE", "The password for --port; a random one if FILE is missing."));
  }

  static boolean isListening(Arguments arguments) {
    return arguments.has("listen") || arguments.has("port");
  }

  static Settings selectDefaultSettings(Arguments arguments) {
    return isListening(arguments) ? createListeningDefaults() : Settings.DEFAULTS;
  }

  /**
   * A node that listens has PostgreSQL's checkpoint_timeout. The short default exists to exercise
   * recovery, and would make most of a client's changes log a full-page image.
   */
  static Settings createListeningDefaults() {
    return Settings.DEFAULTS.with(Setting.CHECKPOINT_TIMEOUT, "5min");
  }

  /**
   * Returns the validated options.
   *
   * @param dataDirectory where the password file is by default; null if it must be named
   * @param upstream the node whose default password file a new default file copies, or null
   */
  static ListenOptions parseOptions(
      Arguments arguments, @Nullable Path dataDirectory, @Nullable Path upstream) {
    if (arguments.has("password-file") && !arguments.has("port")) {
      throw new InputException("--password-file needs --port N; a --listen socket has no password");
    }
    var options =
        new ListenOptions(
            arguments.getPath("listen"),
            arguments.has("port")
                ? new ListenOptions.Tcp(
                    arguments.getInt("port", 0, 0, MAX_PORT),
                    selectPasswordFile(arguments, dataDirectory, upstream))
                : null);
    options.validate();
    return options;
  }

  private static PasswordFile selectPasswordFile(
      Arguments arguments, @Nullable Path dataDirectory, @Nullable Path upstream) {
    Path path = arguments.getPath("password-file");
    if (path != null) {
      return new PasswordFile(path, null);
    }
    if (dataDirectory == null) {
      throw new InputException(
          "--port needs --password-file FILE; a missing file is created with a random password");
    }
    return new PasswordFile(
        dataDirectory.resolve(DEFAULT_PASSWORD_FILE),
        upstream == null ? null : upstream.resolve(DEFAULT_PASSWORD_FILE));
  }
}
