package walsim.analysis.changes.output;

import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangedTable;
import walsim.analysis.changes.SpillStore;
import walsim.cluster.catalog.Database;
import walsim.wal.ByteTextBuilder;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/** The spooled statements and the tables of a script, and the checks that surround them. */
final class SpooledScript implements AutoCloseable {
  /** The tag of complete lines. Any other tag is the index of a table, on one row to insert. */
  private static final int LINES = -1;

  /** From this number of updates and deletes on, a table without a key gets a temporary index. */
  private static final int MIN_LOOKUPS_FOR_INDEX = 200;

  private final StatementSpool spool =
      new StatementSpool(new SpillStore(SpillStore.DEFAULT_RESIDENT_BLOCKS));
  private final List<Table> tables = new ArrayList<>();
  private final Map<String, Table> tablesByInsertPrefix = new HashMap<>();
  private final TableCache<Table> tablesByVersion = new TableCache<>(this::findTable);
  private final TableCache<TableStatements> statementsByVersion =
      new TableCache<>(TableStatements::new);
  private @Nullable Database database;

  /** All versions of a table that have the same names. */
  static final class Table {
    final int tag;
    final TableStatements statements;

    /** The number of updates and deletes. */
    long lookupCount;

    Table(int tag, TableStatements statements) {
      this.tag = tag;
      this.statements = statements;
    }
  }

  /** Null while there is no table. */
  @Nullable Database database() {
    return database;
  }

  /** Throws {@link InputException} for a table of a second database. */
  Table getTable(ChangedTable version) {
    return tablesByVersion.getValue(version);
  }

  TableStatements getStatements(ChangedTable version) {
    return statementsByVersion.getValue(version);
  }

  private Table findTable(ChangedTable version) {
    if (database != null && database.oid() != version.database().oid()) {
      throw new InputException(
          "a script runs in one database, but there are changes in \""
              + database.name()
              + "\" and in \""
              + version.database().name()
              + "\"; select one with -d");
    }
    database = version.database();
    TableStatements statements = getStatements(version);
    return tablesByInsertPrefix.computeIfAbsent(
        statements.insertPrefix(),
        _ -> {
          tables.add(new Table(tables.size(), statements));
          return tables.getLast();
        });
  }

  /** Adds complete lines, which keep their order in a reversed script. */
  void addLines(ByteTextBuilder lines) {
    spool.appendText(LINES, lines);
  }

  void addInsertedRow(Table table, ByteTextBuilder values) {
    spool.appendText(table.tag, values);
  }

  void writeText(ScriptWriter.Mode mode, String title, OutputStream stream) {
    boolean isMerge = mode == ScriptWriter.Mode.MERGE;
    // In a merge, a table may be created or renamed midway, or have only skipped changes.
    List<String> names =
        tables.stream()
            .map(table -> table.statements.formatNameLiteral())
            .map(name -> isMerge ? "to_regclass(" + name + ")" : name)
            .toList();
    String tableArgument = "(ARRAY[" + String.join(", ", names) + "]::regclass[]);\n";
    var out = new ByteTextBuilder();
    out.append(FileIo.readResource(SpooledScript.class, "prologue.sql"))
        .append(isMerge ? FileIo.readResource(SpooledScript.class, "merge-prologue.sql") : "")
        .appendUtf8(title + "CALL pg_temp.require_no_replica_triggers" + tableArgument);
    String indexDrops = appendLookupIndexes(out);
    writeStatements(!mode.isForward(), out.append('\n'), stream);
    out.append("\n\\if :{?skip_constraint_check}\n\\else\n")
        .appendUtf8("CALL pg_temp.require_constraints" + tableArgument + "\\endif\n" + indexDrops)
        .appendUtf8("CALL pg_temp.advance_sequences" + tableArgument)
        .appendIf(isMerge, "DROP ROUTINE pg_temp.try_change;\n")
        .append(FileIo.readResource(SpooledScript.class, "epilogue.sql"))
        .drainTo(stream);
  }

  /** Appends the statements that create the indexes, and returns those that drop them. */
  private String appendLookupIndexes(ByteTextBuilder out) {
    var drops = new StringBuilder();
    for (Table table : tables) {
      TableStatements statements = table.statements;
      String index = statements.formatLookupIndex();
      if (table.lookupCount >= MIN_LOOKUPS_FOR_INDEX && !statements.hasKey() && index != null) {
        String name = "walsim_lookup_" + table.tag;
        out.appendUtf8(
            "CREATE INDEX " + name + " ON " + statements.name() + " USING " + index + ";\n");
        drops.append("DROP INDEX " + statements.schemaName() + "." + name + ";\n");
      }
    }
    return drops.toString();
  }

  /** Joins consecutive rows of one table into an INSERT, which ends when the output is flushed. */
  private void writeStatements(boolean inReverse, ByteTextBuilder out, OutputStream stream) {
    int[] openInsert = {LINES};
    spool.forEachText(
        inReverse,
        (tag, spooled) -> {
          if (tag != openInsert[0] || out.length() >= ByteTextBuilder.FLUSH_SIZE) {
            endInsert(openInsert[0], out);
            if (out.length() >= ByteTextBuilder.FLUSH_SIZE) {
              out.drainTo(stream);
            }
            if (tag != LINES) {
              out.appendUtf8(tables.get(tag).statements.insertPrefix()).append("\n  ");
            }
            openInsert[0] = tag;
          } else if (tag != LINES) {
            out.append(",\n  ");
          }
          out.appendBytes(spooled.array(), 0, spooled.length());
        });
    endInsert(openInsert[0], out);
  }

  private void endInsert(int tag, ByteTextBuilder out) {
    if (tag != LINES) {
      out.append(tables.get(tag).statements.getInsertSuffix()).append(";\n");
    }
  }

  @Override
  public void close() {
    spool.close();
  }
}
