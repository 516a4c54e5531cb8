package walsim.sql;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.logical.subscribe.SubscriptionCommands;

/**
 * Parses publication and subscription statements. The caller has consumed the statement's first
 * keyword.
 */
final class ReplicationParser {
  private static final int MAX_PUBLICATIONS = 32;

  /** The host of a connection string, which may be quoted. */
  private static final Pattern HOST = Pattern.compile("(?:^|\\s)host\\s*=\\s*(?:'([^']*)'|(\\S+))");

  /** PostgreSQL's options of a subscription. Each statement supports only some of them. */
  private static final List<String> SUBSCRIPTION_OPTIONS =
      List.of(
          """
          binary connect copy_data create_slot disable_on_error enabled failover origin \
          password_required run_as_owner slot_name streaming synchronous_commit two_phase\
          """
              .split(" ", -1));

  private final TokenStream tokens;

  ReplicationParser(TokenStream tokens) {
    this.tokens = tokens;
  }

  /** Whether the object type after CREATE or DROP is PUBLICATION or SUBSCRIPTION. */
  boolean isReplicationObjectNext() {
    return tokens.peek().matchesText("publication") || tokens.peek().matchesText("subscription");
  }

  Sql parseCreate() {
    if (tokens.accept("subscription")) {
      return parseCreateSubscription();
    }
    tokens.expect("publication");
    String name = parsePublicationName();
    boolean allTables = tokens.accept("for", "all");
    if (allTables) {
      tokens.expect("tables");
    }
    List<String> tables = !allTables && tokens.accept("for") ? parseTableList() : List.of();
    tokens.rejectAny("options of a publication", "with");
    return new Sql.CreatePublication(name, allTables, tables);
  }

  private Sql parseCreateSubscription() {
    String name = parseSubscriptionName();
    tokens.expect("connection");
    String publisher = parseConnection();
    tokens.expect("publication");
    List<String> publications = tokens.parseCommaSeparatedList(this::parsePublicationName);
    if (publications.size() > MAX_PUBLICATIONS) {
      throw tokens.createSyntaxError(
          "a subscription may have at most " + MAX_PUBLICATIONS + " publications");
    }
    Map<String, Boolean> options = parseWithClause("copy_data", "enabled", "two_phase", "failover");
    return new Sql.CreateSubscription(
        new SubscriptionCommands.CreateOptions(
            name,
            publisher,
            publications,
            options.getOrDefault("copy_data", true),
            options.getOrDefault("enabled", true),
            options.getOrDefault("two_phase", false),
            options.getOrDefault("failover", false)));
  }

  /** Returns the host of a connection string, or all of it if it names none. */
  private String parseConnection() {
    String connection = tokens.parseStringLiteral("a connection string").strip();
    Matcher host = HOST.matcher(connection);
    return host.find() ? requireNonNullElse(host.group(1), host.group(2)) : connection;
  }

  Sql parseAlter() {
    if (tokens.accept("publication")) {
      String name = parsePublicationName();
      tokens.rejectAny("ALTER PUBLICATION OWNER TO and RENAME TO", "owner", "rename");
      for (Sql.PublicationOperation operation : Sql.PublicationOperation.values()) {
        if (tokens.accept(operation.keyword())) {
          return new Sql.AlterPublication(name, operation, parseTableList());
        }
      }
      throw tokens.createUnexpectedTokenError("add, drop or set");
    }
    if (!tokens.accept("subscription")) {
      throw tokens.createUnexpectedTokenError("\"publication\" or \"subscription\"");
    }
    String name = parseSubscriptionName();
    if (tokens.peek().matchesText("enable") || tokens.peek().matchesText("disable")) {
      return new Sql.EnableSubscription(name, tokens.consume().matchesText("enable"));
    }
    if (tokens.accept("connection")) {
      return new Sql.SetSubscriptionConnection(name, parseConnection());
    }
    if (tokens.peek(1).matchesText("(") && tokens.accept("set")) {
      return new Sql.SetSubscriptionFailover(name, parseOptions("failover").containsValue(true));
    }
    tokens.rejectAny(
        "this form of ALTER SUBSCRIPTION", "set", "add", "drop", "skip", "owner", "rename");
    if (!tokens.accept("refresh", "publication")) {
      throw tokens.createUnexpectedTokenError(
          "enable, disable, connection, set or refresh publication");
    }
    return new Sql.RefreshSubscription(
        name, parseWithClause("copy_data").getOrDefault("copy_data", true));
  }

  Sql parseDrop() {
    boolean isPublication = tokens.consume().matchesText("publication");
    boolean ifExists = tokens.accept("if", "exists");
    Sql drop =
        isPublication
            ? new Sql.DropPublication(parsePublicationName(), ifExists)
            : new Sql.DropSubscription(parseSubscriptionName(), ifExists);
    tokens.acceptAny("cascade", "restrict");
    return drop;
  }

  private List<String> parseTableList() {
    tokens.rejectAny("publications of a schema", "tables");
    tokens.rejectAny("options of a publication", "(");
    tokens.expect("table");
    return tokens.parseCommaSeparatedList(() -> {
      tokens.accept("table");
      tokens.accept("only");
      String table = tokens.parseTableName();
      tokens.rejectAny("column lists and row filters in a publication", "(", "where");
      return table;
    });
  }

  private Map<String, Boolean> parseWithClause(String... names) {
    return tokens.accept("with") ? parseOptions(names) : Map.of();
  }

  /** Parses a list in parentheses of the boolean options {@code names}. */
  private Map<String, Boolean> parseOptions(String... names) {
    var options = new HashMap<String, Boolean>();
    tokens.expect("(");
    do {
      String name = tokens.peek().value();
      if (!tokens.acceptAny(names)) {
        throw SUBSCRIPTION_OPTIONS.contains(name)
            ? SqlErrors.createUnsupportedError("the subscription option " + name + " here")
            : tokens.createUnexpectedTokenError("the option " + String.join(" or ", names));
      }
      if (options.put(name, !tokens.accept("=") || parseBoolean()) != null) {
        throw tokens.createSyntaxError("option \"" + name + "\" is specified more than once");
      }
    } while (tokens.accept(","));
    tokens.expect(")");
    return options;
  }

  private boolean parseBoolean() {
    String word = tokens.peek().value().toLowerCase(Locale.ROOT);
    if (!List.of("true", "on", "1", "false", "off", "0").contains(word)) {
      throw tokens.createUnexpectedTokenError("true, false, on or off");
    }
    return tokens.parseOptionalBoolean();
  }

  private String parsePublicationName() {
    return tokens.parseIdentifier("a publication name");
  }

  private String parseSubscriptionName() {
    return tokens.parseIdentifier("a subscription name");
  }
}
