package walsim.sql;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.ReplicaIdentity;
import walsim.engine.catalog.Table;
import walsim.sql.SchemaCommand.Alteration;
import walsim.sql.SchemaCommand.ColumnClause;
import walsim.sql.SchemaCommand.IndexClause;
import walsim.sql.SchemaCommand.KeyClause;
import walsim.sql.SchemaCommand.RelationKind;

/** Parses a {@link SchemaCommand}. The caller has consumed the statement's first keyword. */
final class SchemaParser {
  private final TokenStream tokens;
  private final ColumnParser columns;

  SchemaParser(TokenStream tokens) {
    this.tokens = tokens;
    this.columns = new ColumnParser(tokens);
  }

  Sql parseCreate() {
    if (tokens.accept("table")) {
      return parseCreateTable();
    }
    if (tokens.accept("sequence")) {
      return parseCreateSequence();
    }
    boolean isUnique = tokens.accept("unique", "index");
    if (isUnique || tokens.accept("index")) {
      return parseCreateIndex(isUnique ? Index.Kind.UNIQUE : Index.Kind.NON_UNIQUE);
    }
    tokens.accept("or", "replace");
    tokens.rejectAny("temporary and unlogged relations", "temp", "temporary", "unlogged");
    throw tokens.createUnsupportedVariantError("CREATE");
  }

  private Sql parseCreateTable() {
    boolean ifNotExists = tokens.accept("if", "not", "exists");
    String table = tokens.parseTableName();
    tokens.rejectAny("partitions and typed tables", "partition", "of");
    if (!tokens.peek().matchesText("(")
        || tokens.peek(2).matchesText(",")
        || (tokens.peek(2).matchesText(")") && tokens.peek(1).isName())) {
      return parseCreateTableAs(table, ifNotExists);
    }
    tokens.expect("(");
    var columnClauses = new ArrayList<ColumnClause>();
    var constraints = new ArrayList<IndexClause>();
    if (!tokens.accept(")")) {
      do {
        if (columns.isConstraintNext()) {
          constraints.add(columns.parseTableConstraint());
        } else {
          columnClauses.add(columns.parseColumn(constraints));
        }
      } while (tokens.accept(","));
      tokens.expect(")");
    }
    return new SchemaCommand.CreateTable(
        table,
        ifNotExists,
        List.copyOf(columnClauses),
        List.copyOf(constraints),
        parseTableOptions());
  }

  /** Returns the fillfactor. */
  private int parseTableOptions() {
    tokens.rejectAny("partitioning and inheritance", "partition", "inherits");
    tokens.accept("using", "heap");
    Integer fillFactor = tokens.accept("with") ? columns.parseStorageParameters() : null;
    tokens.rejectAny("access methods and tablespaces", "using", "tablespace");
    return fillFactor == null ? Table.DEFAULT_FILL_FACTOR : fillFactor;
  }

  private Sql parseCreateTableAs(String table, boolean ifNotExists) {
    List<String> columnNames = tokens.parseOptionalColumnList();
    int fillFactor = parseTableOptions();
    tokens.expect("as");
    tokens.rejectAny("CREATE TABLE AS EXECUTE", "execute");
    Sql.Select query = Sql.Select.of(new SelectParser(tokens).parseQuery());
    boolean withData = tokens.accept("with", "data") || !tokens.accept("with", "no", "data");
    return new SchemaCommand.CreateTableAs(
        table, ifNotExists, columnNames, fillFactor, query, withData);
  }

  private Sql parseCreateIndex(Index.Kind kind) {
    tokens.rejectAny("CREATE INDEX CONCURRENTLY", "concurrently");
    boolean ifNotExists = tokens.accept("if", "not", "exists");
    String name =
        !ifNotExists && tokens.peek().matchesText("on")
            ? null
            : tokens.parseIdentifier("an index name");
    tokens.expect("on");
    tokens.accept("only");
    String table = tokens.parseTableName();
    if (!tokens.accept("using", "btree")) {
      tokens.rejectAny("index methods other than btree", "using");
    }
    tokens.expect("(");
    List<KeyClause> keys = tokens.parseCommaSeparatedList(this::parseIndexKey);
    tokens.expect(")");
    columns.rejectIndexOptions();
    return new SchemaCommand.CreateIndex(table, ifNotExists, new IndexClause(name, kind, keys));
  }

  private KeyClause parseIndexKey() {
    if (tokens.peek().matchesText("(") || tokens.peek(1).matchesText("(")) {
      throw createUnsupportedError("indexes on expressions");
    }
    String column = tokens.parseIdentifier("a column name");
    boolean descending = !tokens.accept("asc") && tokens.accept("desc");
    boolean nullsFirst =
        tokens.accept("nulls", "first") || (!tokens.accept("nulls", "last") && descending);
    if (tokens.peek().isName()) {
      throw createUnsupportedError("collations and operator classes of an index");
    }
    return new KeyClause(column, descending, nullsFirst);
  }

  private Sql parseCreateSequence() {
    boolean ifNotExists = tokens.accept("if", "not", "exists");
    String name = tokens.parseTableName();
    Expression.TypeName type = null;
    long increment = 1;
    Long minimum = null;
    Long maximum = null;
    Long start = null;
    boolean cycles = false;
    var optionNames = new HashSet<String>();
    boolean repeatsOption = false;
    while (!tokens.peek().endsStatement()) {
      repeatsOption |=
          !optionNames.add(tokens.peek(tokens.peek().matchesText("no") ? 1 : 0).value());
      tokens.rejectAny("OWNED BY", "owned");
      if (tokens.accept("as")) {
        type = TypeNameParser.parseTypeName(tokens);
      } else if (tokens.accept("increment", "by") || tokens.accept("increment")) {
        increment = tokens.parseSignedBigint();
      } else if (tokens.accept("start", "with") || tokens.accept("start")) {
        start = tokens.parseSignedBigint();
      } else if (tokens.accept("minvalue")) {
        minimum = tokens.parseSignedBigint();
      } else if (tokens.accept("maxvalue")) {
        maximum = tokens.parseSignedBigint();
      } else if (tokens.accept("cycle")) {
        cycles = true;
      } else if (tokens.accept("cache")) {
        if (tokens.parseSignedBigint() != 1) {
          throw createUnsupportedError("a sequence CACHE other than 1");
        }
      } else if (!tokens.accept("no") || !tokens.acceptAny("minvalue", "maxvalue", "cycle")) {
        throw tokens.createUnexpectedTokenError("a sequence option");
      }
    }
    return new SchemaCommand.CreateSequence(
        name, ifNotExists, type, increment, minimum, maximum, start, cycles, repeatsOption);
  }

  Sql parseDrop() {
    for (RelationKind kind : RelationKind.values()) {
      if (tokens.accept(kind.name().toLowerCase(Locale.ROOT))) {
        tokens.rejectAny("DROP INDEX CONCURRENTLY", "concurrently");
        boolean ifExists = tokens.accept("if", "exists");
        List<String> names = tokens.parseCommaSeparatedList(tokens::parseTableName);
        tokens.acceptAny("cascade", "restrict");
        return new SchemaCommand.Drop(kind, names, ifExists);
      }
    }
    throw tokens.createUnsupportedVariantError("DROP");
  }

  Sql parseTruncate() {
    tokens.accept("table");
    List<String> tables = tokens.parseCommaSeparatedList(this::parseOnlyTableName);
    boolean restartsIdentity =
        !tokens.accept("continue", "identity") && tokens.accept("restart", "identity");
    tokens.acceptAny("cascade", "restrict");
    return new SchemaCommand.Truncate(tables, restartsIdentity);
  }

  private String parseOnlyTableName() {
    tokens.accept("only");
    return tokens.parseTableName();
  }

  Sql parseAlter() {
    if (!tokens.accept("table")) {
      throw tokens.createUnsupportedVariantError("ALTER");
    }
    boolean ifExists = tokens.accept("if", "exists");
    String table = parseOnlyTableName();
    return new SchemaCommand.AlterTable(
        table, ifExists, tokens.parseCommaSeparatedList(this::parseAlteration));
  }

  private Alteration parseAlteration() {
    if (tokens.accept("add")) {
      if (columns.isConstraintNext()) {
        return new SchemaCommand.AddConstraint(columns.parseTableConstraint());
      }
      tokens.accept("column");
      boolean ifNotExists = tokens.accept("if", "not", "exists");
      var constraints = new ArrayList<IndexClause>();
      ColumnClause column = columns.parseColumn(constraints);
      return new SchemaCommand.AddColumn(column, ifNotExists, List.copyOf(constraints));
    }
    if (tokens.accept("drop", "constraint")) {
      boolean ifExists = tokens.accept("if", "exists");
      String name = tokens.parseIdentifier("a constraint name");
      tokens.acceptAny("cascade", "restrict");
      return new SchemaCommand.DropConstraint(name, ifExists);
    }
    if (tokens.accept("replica", "identity")) {
      for (ReplicaIdentity identity : ReplicaIdentity.values()) {
        if (tokens.accept(identity.name().toLowerCase(Locale.ROOT))) {
          return new SchemaCommand.SetReplicaIdentity(identity);
        }
      }
      tokens.rejectAny("REPLICA IDENTITY USING INDEX", "using");
      throw tokens.createUnexpectedTokenError("default, full or nothing");
    }
    if (tokens.peek(1).matchesText("(") && tokens.accept("set")) {
      Integer fillFactor = columns.parseStorageParameters();
      if (fillFactor == null) {
        throw createUnsupportedError("ALTER TABLE ... SET without fillfactor");
      }
      return new SchemaCommand.SetFillFactor(fillFactor);
    }
    tokens.rejectAny("ALTER TABLE ... DROP COLUMN", "drop");
    throw tokens.createUnsupportedVariantError("ALTER TABLE ...");
  }
}
