package walsim.sql;

import java.util.List;
import walsim.engine.lock.LockMode;

/** Parses LOCK, VACUUM and ANALYZE. The caller has consumed the statement's first keyword. */
final class TableParser {
  private final TokenStream tokens;

  TableParser(TokenStream tokens) {
    this.tokens = tokens;
  }

  Sql parseLockTable() {
    tokens.accept("table");
    tokens.accept("only");
    List<String> tables = tokens.parseCommaSeparatedList(tokens::parseTableName);
    LockMode mode = tokens.accept("in") ? parseLockMode() : LockMode.ACCESS_EXCLUSIVE;
    return new Sql.LockTable(tables, mode, tokens.accept("nowait"));
  }

  private LockMode parseLockMode() {
    for (LockMode mode : LockMode.values()) {
      if (tokens.accept((getKeywords(mode) + " mode").split(" ", -1))) {
        return mode;
      }
    }
    throw tokens.createUnexpectedTokenError("a lock mode such as \"access share mode\"");
  }

  private static String getKeywords(LockMode mode) {
    return switch (mode) {
      case ACCESS_SHARE -> "access share";
      case ROW_SHARE -> "row share";
      case ROW_EXCLUSIVE -> "row exclusive";
      case SHARE_UPDATE_EXCLUSIVE -> "share update exclusive";
      case SHARE -> "share";
      case SHARE_ROW_EXCLUSIVE -> "share row exclusive";
      case EXCLUSIVE -> "exclusive";
      case ACCESS_EXCLUSIVE -> "access exclusive";
    };
  }

  Sql parseVacuum() {
    boolean truncate = true;
    if (tokens.accept("(")) {
      do {
        if (tokens.accept("truncate")) {
          truncate = tokens.parseOptionalBoolean();
        } else if (tokens.acceptAny("analyze", "analyse", "disable_page_skipping")) {
          tokens.parseOptionalBoolean();
        } else {
          throw tokens.createUnsupportedVariantError("the VACUUM option");
        }
      } while (tokens.accept(","));
      tokens.expect(")");
    } else if (tokens.peek().matchesText("full")
        || tokens.peek().matchesText("freeze")
        || tokens.peek().matchesText("verbose")) {
      throw tokens.createUnsupportedVariantError("VACUUM");
    } else {
      tokens.acceptAny("analyze", "analyse");
    }
    return new Sql.Vacuum(parseTableList(), truncate);
  }

  Sql parseAnalyze() {
    tokens.rejectAny("options of ANALYZE", "(", "verbose");
    return new Sql.Analyze(parseTableList());
  }

  private List<String> parseTableList() {
    List<String> tables =
        tokens.peek().endsStatement()
            ? List.of()
            : tokens.parseCommaSeparatedList(tokens::parseTableName);
    tokens.rejectAny("a column list in ANALYZE", "(");
    return tables;
  }
}
