package walsim.generate.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.wal.FileIo;

/**
 * Generates the SQL scripts of one scenario. A script leaves no transaction open, and uses only the
 * relations {@code wide}, {@code scratch}, {@code copied}, {@code shared} and {@code counter}.
 */
public final class SqlScriptGenerator {
  private static final Grammar GRAMMAR =
      readGrammar("types", "expressions", "statements", "scripts");

  /** The labels of sessions before a statement, of which the last applies, and its text. */
  private static final Pattern STATEMENT = Pattern.compile("(?: *\\[(\\w+)])* *([^;]+);");

  /** The sessions of a script. All but {@link #STANDBY} are on the primary. */
  public enum SessionLabel {
    A,
    B,
    C,
    STANDBY
  }

  /** One statement, without its semicolon. */
  public record ScriptStatement(SessionLabel session, String text) {}

  private final GrammarExpander expander;

  public SqlScriptGenerator(long seed) {
    this.expander = new GrammarExpander(GRAMMAR, new SplittableRandom(seed));
  }

  private static Grammar readGrammar(String... names) {
    var text = new StringBuilder();
    for (String name : names) {
      text.append(FileIo.readResource(SqlScriptGenerator.class, name + ".grammar"));
    }
    return new Grammar(text.toString());
  }

  /** Creates and fills the table that the other scripts expect. */
  public List<ScriptStatement> generateSetup() {
    return expandScript("setup", SessionLabel.A);
  }

  public List<ScriptStatement> generatePrimaryScript() {
    return expandScript("script", SessionLabel.A);
  }

  /** Generates statements of {@link SessionLabel#STANDBY} only. */
  public List<ScriptStatement> generateStandbyScript() {
    return expandScript("standby-script", SessionLabel.STANDBY);
  }

  /** Generates a few queries of {@code session}, outside a transaction block. */
  public List<ScriptStatement> generateQueries(SessionLabel session) {
    return expandScript("reads", session);
  }

  private List<ScriptStatement> expandScript(String ruleName, SessionLabel firstSession) {
    var statements = new ArrayList<ScriptStatement>();
    SessionLabel session = firstSession;
    for (Matcher statement = STATEMENT.matcher(expander.expandRule(ruleName)); statement.find(); ) {
      if (statement.group(1) != null) {
        session = SessionLabel.valueOf(statement.group(1).toUpperCase(Locale.ROOT));
      }
      statements.add(new ScriptStatement(session, statement.group(2)));
    }
    return statements;
  }
}
