package walsim.analysis.changes.output;

import static walsim.analysis.changes.output.ValueSyntax.SQL_IDENTIFIER;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangedTable;
import walsim.analysis.changes.ChangedTable.StoredColumn;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.DataType;
import walsim.engine.type.DatabaseEncoding;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.engine.type.TypeCategory;
import walsim.wal.ByteTextBuilder;
import walsim.wal.InputException;

/**
 * Formats the statements for one table. An update or a delete changes one row whose columns all
 * have the old values. That needs no key, and it is right for duplicate rows too.
 */
final class TableStatements {
  /**
   * The types whose = operator is true only for identical values: boolean, bytea, the integers,
   * oid, date, time, the timestamps and uuid. Others, such as numeric, are also compared as text.
   */
  private static final Set<Integer> EXACT_TYPE_OIDS =
      Set.of(16, 17, 20, 21, 23, 26, 1082, 1083, 1114, 1184, 2950);

  private static final int MAX_LOOKUP_INDEX_COLUMNS = 8;

  private final ChangedTable table;
  private final String schemaName;
  private final String name;
  private final ValueSyntax literalSyntax;
  private final TextFormat textFormat;
  private final List<Target> targets = new ArrayList<>();
  private final String insertPrefix;

  /**
   * A column that is not generated.
   *
   * @param usesOperator whether a condition has the = operator, which an index can serve
   */
  private record Target(StoredColumn column, String name, boolean isExact, boolean usesOperator) {
    /**
     * Where pg_catalog has no = for exactly this type, as for varchar, an enum or a domain, another
     * user's operator in the search path would take precedence, and run as the superuser.
     */
    String getOperator() {
      return EXACT_TYPE_OIDS.contains(column.type().oid()) ? " = " : " OPERATOR(pg_catalog.=) ";
    }
  }

  TableStatements(ChangedTable table) {
    this.table = table;
    this.schemaName = SQL_IDENTIFIER.quoteText(table.schema());
    this.name = schemaName + "." + SQL_IDENTIFIER.quoteText(table.name());
    this.literalSyntax =
        table.textFormat().encoding() == DatabaseEncoding.SQL_ASCII
            ? ValueSyntax.SQL_ASCII_LITERAL
            : ValueSyntax.SQL_LITERAL;
    // A regclass and the like are written as OIDs, since their names depend on search_path.
    TextFormat format = table.textFormat();
    this.textFormat =
        new TextFormat(
            format.timeZone(),
            format.encoding(),
            format.version(),
            (_, oid) -> Integer.toUnsignedString(oid));
    boolean hasKey = hasKey();
    for (StoredColumn column : table.columns()) {
      if (!column.isGenerated()) {
        boolean isExact = EXACT_TYPE_OIDS.contains(column.type().getBaseType().oid());
        targets.add(
            new Target(
                column,
                SQL_IDENTIFIER.quoteText(column.name()),
                isExact,
                isExact || (hasOperator(column.type()) && (column.isKey() || !hasKey))));
      }
    }
    this.insertPrefix = formatInsertPrefix();
  }

  /** Whether = accepts a column of this type and an untyped literal. */
  private static boolean hasOperator(DataType type) {
    return switch (type.category()) {
      case ENUM -> type.getBaseType().oid() == type.oid();
      case COMPOSITE, ARRAY -> false;
      case OTHER -> type.isComparable() && type.getBaseType().oid() == type.oid();
      case BOOLEAN, INTEGER, FLOAT, NUMERIC, STRING, DATETIME, INTERVAL -> true;
    };
  }

  /** Whether conditions can use a unique index. */
  boolean hasKey() {
    return table.columns().stream().anyMatch(column -> column.isKey() && !column.isGenerated());
  }

  String schemaName() {
    return schemaName;
  }

  /** The quoted and qualified name. */
  String name() {
    return name;
  }

  /** The name as a value for {@code regclass}. */
  String formatNameLiteral() {
    return literalSyntax.quoteText(table.qualifiedName());
  }

  /** The text of an INSERT before its rows. */
  String insertPrefix() {
    return insertPrefix;
  }

  private String formatInsertPrefix() {
    return formatInsertTarget() + (targets.isEmpty() ? " SELECT FROM (VALUES" : " VALUES");
  }

  private String formatInsertTarget() {
    List<String> names = targets.stream().map(Target::name).toList();
    return "INSERT INTO "
        + name
        + (names.isEmpty() ? "" : " (" + String.join(", ", names) + ")")
        + (assignsIdentity(targets) ? " OVERRIDING SYSTEM VALUE" : "");
  }

  private static boolean assignsIdentity(List<Target> assigned) {
    return assigned.stream().anyMatch(target -> target.column.isAlwaysIdentity());
  }

  /** The text of an INSERT after its rows. */
  String getInsertSuffix() {
    return targets.isEmpty() ? ") AS empty_rows" : "";
  }

  /** Appends one row of an INSERT. */
  void appendValues(TupleDecoder row, ByteTextBuilder out) {
    appendLiterals(row, out.append('('));
    out.append(targets.isEmpty() ? "0)" : ")");
  }

  private void appendLiterals(TupleDecoder row, ByteTextBuilder out) {
    String separator = "";
    for (Target target : targets) {
      appendLiteral(target, row.getValue(target.column.index()), out.append(separator));
      separator = ", ";
    }
  }

  /**
   * Appends one statement, without a semicolon, that turns {@code before} into {@code after}. Its
   * row count is 1, or 0 if the table lacks {@code before}. It needs {@code pg_temp.has_value}.
   *
   * @param before null for an insert
   * @param after null for a delete
   * @throws InputException if a value has no literal
   */
  void appendStatement(
      @Nullable TupleDecoder before, @Nullable TupleDecoder after, ByteTextBuilder out) {
    if (before == null) {
      appendValues(Objects.requireNonNull(after), out.appendUtf8(insertPrefix).append(' '));
      out.append(getInsertSuffix());
    } else if (after == null) {
      appendDelete(before, out);
    } else {
      appendUpdate(before, after, out);
    }
  }

  private void appendDelete(TupleDecoder row, ByteTextBuilder out) {
    appendCondition(row, out.append("DELETE FROM ONLY ").appendUtf8(name));
  }

  /** Appends a delete and an insert if UPDATE cannot do it, as for an identity GENERATED ALWAYS. */
  private void appendUpdate(TupleDecoder oldRow, TupleDecoder newRow, ByteTextBuilder out) {
    var assigned = new ArrayList<Target>();
    for (Target target : targets) {
      if (!target.column.hasSameValue(oldRow, newRow)) {
        assigned.add(target);
      }
    }
    if (assigned.isEmpty()) {
      targets.stream()
          .filter(target -> !target.column.isAlwaysIdentity())
          .findFirst()
          .ifPresent(assigned::add);
    }
    if (assigned.isEmpty() || assignsIdentity(assigned)) {
      appendDelete(oldRow, out.append("WITH deleted AS ("));
      appendLiterals(newRow, out.appendUtf8(" RETURNING 1)\n" + formatInsertTarget() + " SELECT "));
      out.append(" FROM deleted");
      return;
    }
    out.append("UPDATE ONLY ").appendUtf8(name);
    String separator = " SET ";
    for (Target target : assigned) {
      out.append(separator).appendUtf8(target.name).append(" = ");
      appendLiteral(target, newRow.getValue(target.column.index()), out);
      separator = ", ";
    }
    appendCondition(oldRow, out);
  }

  private void appendCondition(TupleDecoder row, ByteTextBuilder out) {
    out.append("\n  WHERE ctid = (SELECT ctid FROM ONLY ").appendUtf8(name);
    String separator = " WHERE ";
    for (Target target : targets) {
      Datum value = row.getValue(target.column.index());
      out.append(separator);
      separator = " AND ";
      // IS NULL would also be true for a composite value whose fields are all null.
      if (value == null && target.column.type().category() != TypeCategory.COMPOSITE) {
        out.appendUtf8(target.name).append(" IS NULL");
        continue;
      }
      if (target.usesOperator) {
        appendLiteral(target, value, out.appendUtf8(target.name).append(target.getOperator()));
        out.appendIf(!target.isExact, " AND ");
      }
      if (!target.isExact) {
        out.append("pg_temp.has_value(").appendUtf8(target.name).append(", ");
        appendLiteral(target, value, out);
        out.append(')');
      }
    }
    out.append(" LIMIT 1)");
  }

  private void appendLiteral(Target target, @Nullable Datum value, ByteTextBuilder out) {
    DataType type = target.column.type();
    if (value == null) {
      out.append("NULL");
    } else if (!literalSyntax.appendValue(type, value, textFormat, out)) {
      throw new InputException(
          "a script cannot express column \""
              + target.column.name()
              + "\" of table "
              + table.qualifiedName()
              + (type.isKnown()
                  ? ", because a value of type " + type.name() + " has no UTF-8 text"
                  : ", because walsim does not know its type " + type.name())
              + "; select other tables with --table, or restore to the target that --summary prints");
    }
  }

  /**
   * Returns the method and columns of an index that serves the conditions, such as {@code btree
   * ("a", "b")}, or null. Values of variable length may be too long for a B-tree.
   */
  @Nullable String formatLookupIndex() {
    List<Target> candidates = targets.stream().filter(Target::usesOperator).toList();
    List<String> fixedLength =
        candidates.stream()
            .filter(target -> target.column.type().layout().length() > 0)
            .limit(MAX_LOOKUP_INDEX_COLUMNS)
            .map(Target::name)
            .toList();
    if (!fixedLength.isEmpty()) {
      return "btree (" + String.join(", ", fixedLength) + ")";
    }
    return candidates.stream()
        .filter(target -> target.isExact || target.column.type().category() != TypeCategory.OTHER)
        .findFirst()
        .map(target -> "hash (" + target.name + ")")
        .orElse(null);
  }
}
