package walsim.sql;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Index;
import walsim.sql.SchemaCommand.ColumnClause;
import walsim.sql.SchemaCommand.IndexClause;
import walsim.sql.SchemaCommand.KeyClause;

/** Parses the columns, constraints and storage parameters of CREATE TABLE and ALTER TABLE. */
final class ColumnParser {

  private final TokenStream tokens;

  ColumnParser(TokenStream tokens) {
    this.tokens = tokens;
  }

  boolean isConstraintNext() {
    Token next = tokens.peek();
    return next.matchesText("constraint")
        || next.matchesText("primary")
        || next.matchesText("unique")
        || next.matchesText("check")
        || next.matchesText("foreign")
        || (next.matchesText("exclude")
            && (tokens.peek(1).matchesText("using") || tokens.peek(1).matchesText("(")));
  }

  /** Parses a column, and adds its PRIMARY KEY and UNIQUE constraints to {@code constraints}. */
  ColumnClause parseColumn(List<IndexClause> constraints) {
    tokens.rejectAny("CREATE TABLE ... LIKE", "like");
    String name = tokens.parseIdentifier("a column name");
    Expression.TypeName type = TypeNameParser.parseTypeName(tokens);
    boolean isNotNull = false;
    boolean allowsNull = false;
    var defaultTexts = new ArrayList<String>();
    boolean isIdentity = false;
    while (true) {
      String constraintName = parseConstraintName();
      Index.Kind kind = parseConstraintKind();
      if (kind != null) {
        constraints.add(
            new IndexClause(constraintName, kind, List.of(new KeyClause(name, false, false))));
      } else if (tokens.accept("not", "null")) {
        isNotNull = true;
      } else if (tokens.accept("null")) {
        allowsNull = true;
      } else if (tokens.accept("default")) {
        Token first = tokens.peek();
        new ExpressionParser(tokens).parseExpression();
        defaultTexts.add(tokens.getTextFrom(first));
      } else if (tokens.accept("generated", "by", "default", "as", "identity")) {
        tokens.rejectAny("sequence options of an identity column", "(");
        isIdentity = true;
      } else {
        break;
      }
    }
    tokens.rejectAny("GENERATED ALWAYS", "generated");
    tokens.rejectAny("COLLATE and COMPRESSION of a column", "collate", "compression");
    return new ColumnClause(
        name, type, isNotNull, allowsNull, List.copyOf(defaultTexts), isIdentity);
  }

  IndexClause parseTableConstraint() {
    String name = parseConstraintName();
    tokens.rejectAny("exclusion constraints", "exclude");
    Index.Kind kind = parseConstraintKind();
    if (kind == null || !tokens.peek().matchesText("(")) {
      throw tokens.createUnexpectedTokenError("a primary key or a unique constraint with columns");
    }
    var keys = new ArrayList<KeyClause>();
    for (String column : tokens.parseOptionalColumnList()) {
      keys.add(new KeyClause(column, false, false));
    }
    rejectIndexOptions();
    return new IndexClause(name, kind, List.copyOf(keys));
  }

  private @Nullable String parseConstraintName() {
    return tokens.accept("constraint") ? tokens.parseIdentifier("a constraint name") : null;
  }

  private Index.@Nullable Kind parseConstraintKind() {
    tokens.rejectAny("CHECK constraints", "check");
    tokens.rejectAny("foreign keys", "references", "foreign");
    Index.Kind kind =
        tokens.accept("primary", "key")
            ? Index.Kind.PRIMARY_KEY
            : tokens.accept("unique") ? Index.Kind.UNIQUE_CONSTRAINT : null;
    if (kind != null) {
      rejectIndexOptions();
    }
    return kind;
  }

  void rejectIndexOptions() {
    tokens.rejectAny("deferrable constraints", "deferrable", "initially");
    tokens.rejectAny("partial indexes", "where");
    tokens.rejectAny(
        "the index options INCLUDE, NULLS, WITH, USING and TABLESPACE",
        "include",
        "nulls",
        "with",
        "using",
        "tablespace");
  }

  /** Parses {@code (name = value, ...)}, and returns the fillfactor, or null if it has none. */
  @Nullable Integer parseStorageParameters() {
    tokens.expect("(");
    Integer fillFactor = null;
    do {
      String name = tokens.parseLabel("a storage parameter");
      tokens.accept("=");
      if (name.equals("fillfactor")) {
        fillFactor = parseFillFactor();
      } else if (!name.equals("autovacuum_enabled") || tokens.parseOptionalBoolean()) {
        // Clients' tables are never vacuumed automatically, so autovacuum_enabled = off holds.
        throw createUnsupportedError("the storage parameter " + name);
      }
    } while (tokens.accept(","));
    tokens.expect(")");
    return fillFactor;
  }

  /** The executor checks the range. */
  private int parseFillFactor() {
    long value =
        tokens.peek().kind() == Token.Kind.STRING && tokens.peek().value().matches("\\d{1,9}")
            ? Long.parseLong(tokens.consume().value())
            : tokens.parseSignedBigint();
    return Math.clamp(value, Integer.MIN_VALUE, Integer.MAX_VALUE);
  }
}
