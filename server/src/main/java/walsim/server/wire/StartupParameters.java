package walsim.server.wire;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/**
 * The contents of a client's startup packet.
 *
 * @param databaseName the user name, if the client named no database
 * @param settings the initial values of settings, in the order in which they apply
 * @param protocolOptions the names of the protocol extensions that the client asked for
 */
public record StartupParameters(
    String userName,
    String databaseName,
    Map<String, String> settings,
    List<String> protocolOptions) {

  /** Reads the name-value pairs that follow the protocol version (ProcessStartupPacket). */
  static StartupParameters parse(MessageReader in) {
    String userName = "";
    String databaseName = "";
    var settings = new LinkedHashMap<String, String>();
    var explicitSettings = new LinkedHashMap<String, String>();
    var protocolOptions = new ArrayList<String>();
    for (String name = in.readString(); !name.isEmpty(); name = in.readString()) {
      String value = in.readString();
      switch (name) {
        case "user" -> userName = value;
        case "database" -> databaseName = value;
        case "options" -> parseOptions(value, settings);
        case "replication" -> requireNoReplication(value);
        default -> {
          if (name.startsWith("_pq_.")) {
            protocolOptions.add(name);
          } else {
            explicitSettings.put(name, value);
          }
        }
      }
    }
    in.requireEnd();
    if (userName.isEmpty()) {
      throw new SqlException(
          SqlState.INVALID_AUTHORIZATION_SPECIFICATION,
          "no PostgreSQL user name specified in startup packet");
    }
    settings.putAll(explicitSettings);
    return new StartupParameters(
        userName, databaseName.isEmpty() ? userName : databaseName, settings, protocolOptions);
  }

  /** Whether the database name is the one that a client uses when it is given none. */
  public boolean hasDefaultDatabaseName() {
    return databaseName.equals(userName);
  }

  /** The error for a {@link #databaseName} that the server does not have. */
  public SqlException createUnknownDatabaseError() {
    return ProtocolErrors.createFatal(
        SqlState.INVALID_CATALOG_NAME, "database \"" + databaseName + "\" does not exist");
  }

  private static void requireNoReplication(String value) {
    if (!value.matches("(?i)0|off?|no?|f|false")) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED, "replication connections are not supported");
    }
  }

  /** Reads the forms {@code -c name=value}, {@code -cname=value} and {@code --name=value}. */
  private static void parseOptions(String options, Map<String, String> settings) {
    var words = splitWords(options).iterator();
    while (words.hasNext()) {
      String word = words.next();
      if (!word.startsWith("-c") && !word.startsWith("--")) {
        throw new SqlException(
            SqlState.SYNTAX_ERROR, "invalid command-line argument for server process: " + word);
      }
      String assignment = word.equals("-c") && words.hasNext() ? words.next() : word.substring(2);
      int separator = assignment.indexOf('=');
      if (separator < 0) {
        throw new SqlException(
            SqlState.SYNTAX_ERROR,
            (word.startsWith("--") ? "--" : "-c ") + assignment + " requires a value");
      }
      settings.put(
          assignment.substring(0, separator).replace('-', '_'),
          assignment.substring(separator + 1));
    }
  }

  /** Splits at white space. A backslash escapes the next character (pg_split_opts). */
  private static List<String> splitWords(String options) {
    var words = new ArrayList<String>();
    var word = new StringBuilder();
    boolean isEscaped = false;
    for (int index = 0; index < options.length(); index++) {
      char character = options.charAt(index);
      if (isEscaped || (character != '\\' && !Character.isWhitespace(character))) {
        word.append(character);
      } else if (character != '\\') {
        words.add(word.toString());
        word.setLength(0);
      }
      isEscaped = !isEscaped && character == '\\';
    }
    words.add(word.toString());
    words.removeIf(String::isEmpty);
    return words;
  }
}
