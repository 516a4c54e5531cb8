package walsim.sql.system;

import static walsim.sql.system.ActivityViews.OWNER_NAME;
import static walsim.sql.system.ActivityViews.OWNER_OID;
import static walsim.sql.system.SystemObjectFactory.createFunction;
import static walsim.sql.system.SystemObjectFactory.createView;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.BufferPool;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.engine.type.Datum;
import walsim.engine.type.NumericValue;
import walsim.sql.SqlErrors;
import walsim.sql.executor.RelationInfo;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.StatementContext;
import walsim.sql.executor.VirtualTable;
import walsim.sql.system.SystemObjectFactory.Row;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;
import walsim.wal.WalLayout;

/** The views and functions that describe relations. */
final class RelationViews {
  private static final int PUBLIC_NAMESPACE_OID = 2200;

  private RelationViews() {}

  static List<VirtualTable> listTables() {
    return List.of(
        createView(
            "pg_class",
            """
            oid oid, relname name, relnamespace oid, relowner oid, relfilenode oid,
            relhasindex bool, relkind char
            """,
            RelationViews::listClasses),
        createView(
            "pg_tables",
            """
            schemaname name, tablename name, tableowner name, tablespace name, hasindexes bool,
            hasrules bool, hastriggers bool, rowsecurity bool
            """,
            RelationViews::listUserTables),
        createView(
            "pg_indexes",
            "schemaname name, tablename name, indexname name, tablespace name, indexdef text",
            RelationViews::listIndexes));
  }

  static List<SessionFunction> listFunctions() {
    return List.of(
        createFunction(
            "to_regclass",
            "text",
            "regclass",
            (context, arguments) ->
                new RelationNames(context.session())
                    .findRelation(SystemObjectFactory.toText(arguments[0]))),
        createFunction(
            "pg_relation_filenode",
            "regclass",
            "oid",
            (context, arguments) -> {
              RelFileLocator locator = findLocator(context, arguments[0].toLong());
              return locator == null ? null : locator.relation();
            }),
        createFunction(
            "pg_relation_size",
            "regclass",
            "int8",
            (context, arguments) -> findSize(context, (int) arguments[0].toLong())),
        createFunction(
            "pg_size_pretty",
            "int8",
            "text",
            (_, arguments) -> formatSize(BigDecimal.valueOf(arguments[0].toLong()))),
        createFunction(
            "pg_size_pretty", "numeric", "text", (_, arguments) -> formatSize(arguments[0])));
  }

  static List<RelationInfo> listRelations(StatementContext context) {
    return context.node().listRelations(context.transaction());
  }

  private static Set<Integer> listIndexedTables(List<RelationInfo> relations) {
    return relations.stream().map(RelationInfo::indexedTable).collect(Collectors.toSet());
  }

  private static List<Row> listClasses(StatementContext context) {
    List<RelationInfo> relations = listRelations(context);
    Set<Integer> indexedTables = listIndexedTables(relations);
    return relations.stream()
        .map(relation ->
            Row.of(
                relation.oid(),
                relation.name(),
                relation.schema().equals(RelationInfo.PUBLIC_SCHEMA) ? PUBLIC_NAMESPACE_OID : null,
                OWNER_OID,
                relation.locator() == null ? 0 : relation.locator().relation(),
                indexedTables.contains(relation.oid()),
                relation.kind()))
        .toList();
  }

  private static List<Row> listUserTables(StatementContext context) {
    List<RelationInfo> relations = listRelations(context);
    Set<Integer> indexedTables = listIndexedTables(relations);
    return relations.stream()
        .filter(relation -> relation.kind() == RelationInfo.TABLE || relation.kind() == 'p')
        .map(table ->
            Row.of(
                table.schema(),
                table.name(),
                OWNER_NAME,
                null,
                indexedTables.contains(table.oid()),
                false,
                false,
                false))
        .toList();
  }

  private static List<Row> listIndexes(StatementContext context) {
    var rows = new ArrayList<Row>();
    for (Table table : context.transaction().getTables().values()) {
      for (Index index : table.indexes()) {
        rows.add(
            Row.of(
                RelationInfo.PUBLIC_SCHEMA,
                table.name(),
                index.name(),
                null,
                TableDescription.formatIndex(table, index, "public.")));
      }
    }
    return rows;
  }

  private static @Nullable RelFileLocator findLocator(StatementContext context, long oid) {
    for (RelationInfo relation : listRelations(context)) {
      if (relation.oid() == (int) oid) {
        return relation.locator();
      }
    }
    return null;
  }

  /** Returns the bytes of the main fork, or null if there is no such relation. */
  static @Nullable Long findSize(StatementContext context, int oid) {
    // An index has no lock of its own.
    int lockedOid = oid;
    for (RelationInfo relation : listRelations(context)) {
      if (relation.oid() == oid && relation.kind() == RelationInfo.INDEX) {
        lockedOid = relation.indexedTable();
      }
    }
    LockTag tag = LockTag.ofRelation(context.session().backend().database(), lockedOid);
    context.transaction().acquireLock(tag, LockMode.ACCESS_SHARE, true);
    RelFileLocator locator = findLocator(context, oid);
    BufferPool pool = context.session().engine().bufferPool();
    return locator == null
        ? null
        : (long) pool.getBlockCount(pool.getFork(locator, ForkNumber.MAIN)) * WalLayout.PAGE_SIZE;
  }

  private static String formatSize(Datum numeric) {
    NumericValue size = NumericValue.of(numeric);
    if (!size.isFinite()) {
      throw SqlErrors.createUnsupportedError("pg_size_pretty of NaN or infinity");
    }
    return formatSize(size.toBigDecimal());
  }

  /** Uses the smallest unit in which the rounded size is less than 10240. */
  private static String formatSize(BigDecimal bytes) {
    List<String> units = List.of("bytes", "kB", "MB", "GB", "TB", "PB");
    BigDecimal limit = BigDecimal.valueOf(10 << 10);
    BigDecimal size = bytes;
    int power = 0;
    while (size.abs().compareTo(limit) >= 0 && power < units.size() - 1) {
      power++;
      size = bytes.divide(BigDecimal.valueOf(1L << (10 * power)), 0, RoundingMode.HALF_UP);
    }
    return size.toPlainString() + " " + units.get(power);
  }
}
