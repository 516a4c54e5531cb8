package walsim.sql.system;

import static java.util.Objects.requireNonNullElse;
import static walsim.sql.system.ActivityViews.OWNER_NAME;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Table;
import walsim.engine.type.DataTypes;
import walsim.sql.ColumnDefinition;
import walsim.sql.Sql;
import walsim.sql.SqlErrors;
import walsim.sql.executor.RelationInfo;
import walsim.sql.executor.StatementContext;
import walsim.sql.system.SystemObjectFactory.Row;

/**
 * Answers the catalog queries of psql and pgbench, versions 14 to 19. They have joins, which the
 * executor lacks, so each is recognized by its text.
 */
final class ClientQueries {
  /** A recognized query. */
  record Query(List<ColumnDefinition> columns, Function<StatementContext, List<Row>> reader)
      implements Sql.Utility {}

  /** A query about one table: how its text starts, its result columns, and its rows. */
  private record TableQuery(
      String prefix, String columnList, BiFunction<CatalogSnapshot, Table, List<Row>> reader) {
    /** A query about a feature that walsim's tables lack. */
    static TableQuery ofEmpty(String prefix) {
      return new TableQuery(prefix, "name text", (_, _) -> List.of());
    }
  }

  private static final int MAX_QUERY_LENGTH = 4000;
  private static final String NAME_FILTER =
      " OPERATOR\\(pg_catalog\\.~\\) (E?'(?:[^']++|'')*+') COLLATE pg_catalog\\.default";

  /** The conditions by which psql applies a pattern. The groups are the name and the schema. */
  private static final String FILTERS =
      "(?<user> AND n\\.nspname <> 'pg_catalog' AND n\\.nspname !~ '\\^pg_toast'"
          + " AND n\\.nspname <> 'information_schema')?"
          + "(?: (?:AND|WHERE) c\\.relname"
          + NAME_FILTER.replace("(E?", "(?<name>E?")
          + ")?(?: (?:AND|WHERE) n\\.nspname"
          + NAME_FILTER.replace("(E?", "(?<schema>E?")
          + ")?(?<visible> AND pg_catalog\\.pg_table_is_visible\\(c\\.oid\\))?";

  private static final Pattern LISTING =
      Pattern.compile(
          "SELECT n\\.nspname as \"Schema\", c\\.relname as \"Name\", CASE c\\.relkind [^\"]+\"Type\","
              + " \\S+ as \"Owner\"(?<table>, c2\\.relname as \"Table\")? FROM pg_catalog\\.pg_class c"
              + " LEFT JOIN [^']+ WHERE c\\.relkind IN \\((?<kinds>[^)]+)\\)"
              + FILTERS
              + " ORDER BY 1,2;");
  private static final Pattern LOOKUP =
      Pattern.compile(
          "SELECT c\\.oid, n\\.nspname, c\\.relname FROM pg_catalog\\.pg_class c"
              + " LEFT JOIN pg_catalog\\.pg_namespace n ON n\\.oid = c\\.relnamespace"
              + FILTERS
              + " ORDER BY 2, 3;");
  private static final Pattern OID_LITERAL =
      Pattern.compile("= ?'(\\d{1,10})'|\\('(\\d{1,10})'\\)");
  private static final Pattern COLUMN_ALIAS = Pattern.compile("(?i) as \"([^\"]+)\"");

  private static final List<TableQuery> TABLE_QUERIES =
      List.of(
          new TableQuery(
              "SELECT c.relchecks, c.relkind, c.relhasindex, c.relhasrules, c.relhastriggers,"
                  + " c.relrowsecurity, c.relforcerowsecurity, false AS relhasoids, c.relispartition, '',",
              """
              relchecks int2, relkind char, relhasindex bool, relhasrules bool, relhastriggers bool,
              relrowsecurity bool, relforcerowsecurity bool, relhasoids bool, relispartition bool,
              reloptions text, reltablespace oid, reloftype text, relpersistence char,
              relreplident char, amname name
              """,
              (_, table) -> TableDescription.describeTable(table)),
          new TableQuery(
              "SELECT a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod), (SELECT",
              """
              attname name, format_type text, pg_get_expr text, attnotnull bool, attcollation name,
              attidentity char, attgenerated char
              """,
              (_, table) -> TableDescription.describeColumns(table)),
          new TableQuery(
              "SELECT c2.relname, i.indisprimary, i.indisunique, i.indisclustered, i.indisvalid,",
              """
              relname name, indisprimary bool, indisunique bool, indisclustered bool,
              indisvalid bool, pg_get_indexdef text, pg_get_constraintdef text, contype char,
              condeferrable bool, condeferred bool, indisreplident bool, reltablespace oid,
              conperiod bool
              """,
              (_, table) -> TableDescription.describeIndexes(table)),
          new TableQuery(
              "SELECT pubname , NULL , NULL FROM pg_catalog.pg_publication p",
              "pubname name, rowfilter text, attnames text",
              TableDescription::listPublications),
          TableQuery.ofEmpty("SELECT true as sametable, conname,"),
          TableQuery.ofEmpty("SELECT conname, conrelid::pg_catalog.regclass AS ontable,"),
          TableQuery.ofEmpty("SELECT pol.polname, pol.polpermissive,"),
          TableQuery.ofEmpty("SELECT oid, stxrelid::pg_catalog.regclass,"),
          TableQuery.ofEmpty(
              "SELECT c.oid::pg_catalog.regclass FROM pg_catalog.pg_class c, pg_catalog.pg_inherits"),
          TableQuery.ofEmpty("SELECT c.oid::pg_catalog.regclass, c.relkind, inhdetachpending,"));

  private static final Map<Character, String> KIND_NAMES =
      Map.of(
          'r', "table",
          'v', "view",
          'm', "materialized view",
          'i', "index",
          'S', "sequence",
          't', "TOAST table",
          'f', "foreign table",
          'p', "partitioned table",
          'I', "partitioned index");

  private ClientQueries() {}

  /** Returns null unless {@code queryText} is one of the queries. */
  static @Nullable Query find(String queryText) {
    if (queryText.length() > MAX_QUERY_LENGTH) {
      return null;
    }
    // psql 19 starts each query with a comment. Runs of spaces within a pattern must remain.
    String text = queryText.replaceFirst("^/\\*[^*]*\\*/", "").replaceAll(" *\n\\s*", " ").strip();
    Matcher listing = LISTING.matcher(text);
    if (listing.matches()) {
      return createListing(listing);
    }
    Matcher lookup = LOOKUP.matcher(text);
    if (lookup.matches()) {
      return createQuery(
          "oid oid, nspname name, relname name", context -> lookUpRelations(context, lookup));
    }
    if (text.startsWith("SELECT d.datname as \"Name\", pg_catalog.pg_get_userbyid(d.datdba)")
        && text.endsWith("FROM pg_catalog.pg_database d ORDER BY 1;")
        && !text.contains("\"Size\"")) {
      return createDatabaseListing(text);
    }
    if (text.startsWith("select o.n, p.partstrat, pg_catalog.count(i.inhparent) from")
        && text.contains("where c.relname = 'pgbench_accounts' and")) {
      // The schema public is the second of the search path, after pg_catalog.
      return createQuery(
          "n int4, partstrat char, count int8",
          context ->
              RelationViews.listRelations(context).stream()
                  .filter(relation -> relation.name().equals("pgbench_accounts"))
                  .map(_ -> Row.of(2, null, 0))
                  .toList());
    }
    return findTableQuery(text);
  }

  private static Query createQuery(
      String columnList, Function<StatementContext, List<Row>> reader) {
    return new Query(SystemObjectFactory.parseColumns(columnList), reader);
  }

  /** psql's {@code \dt}, {@code \di}, {@code \ds}, and {@code \d} without a pattern. */
  private static Query createListing(Matcher query) {
    boolean showsTable = query.group("table") != null;
    return createQuery(
        "Schema name, Name name, Type text, Owner name" + (showsTable ? ", Table name" : ""),
        context -> {
          List<RelationInfo> relations = RelationViews.listRelations(context);
          var rows = new ArrayList<Row>();
          for (RelationInfo relation : filterRelations(relations, query)) {
            if (query.group("kinds").contains("'" + relation.kind() + "'")) {
              Row row =
                  Row.of(
                      relation.schema(),
                      relation.name(),
                      KIND_NAMES.get(relation.kind()),
                      OWNER_NAME,
                      showsTable ? findName(relations, relation.indexedTable()) : null);
              rows.add(showsTable ? row : new Row(row.values().subList(0, 4)));
            }
          }
          return rows;
        });
  }

  /** The first query of psql's {@code \d PATTERN}. */
  private static List<Row> lookUpRelations(StatementContext context, Matcher query) {
    List<RelationInfo> matches = filterRelations(RelationViews.listRelations(context), query);
    if (matches.isEmpty() && requireNonNullElse(query.group("name"), "").startsWith("'^(pg_")) {
      throw SqlErrors.createUnsupportedError("psql's \\d for system relations");
    }
    return matches.stream()
        .map(relation -> Row.of(relation.oid(), relation.schema(), relation.name()))
        .toList();
  }

  private static @Nullable String findName(List<RelationInfo> relations, int oid) {
    return relations.stream()
        .filter(relation -> relation.oid() == oid)
        .findFirst()
        .map(RelationInfo::name)
        .orElse(null);
  }

  /** Applies the {@link #FILTERS} of {@code query}, and sorts by schema and name. */
  private static List<RelationInfo> filterRelations(List<RelationInfo> relations, Matcher query) {
    NamePattern name = new NamePattern(requireNonNullElse(query.group("name"), "''"));
    NamePattern schema = new NamePattern(requireNonNullElse(query.group("schema"), "''"));
    List<String> visibleSchemas =
        query.group("user") != null ? List.of("public") : List.of("public", "pg_catalog");
    return relations.stream()
        .filter(relation ->
            query.group("visible") == null || visibleSchemas.contains(relation.schema()))
        .filter(
            relation -> name.matchesName(relation.name()) && schema.matchesName(relation.schema()))
        .sorted(Comparator.comparing(RelationInfo::schema).thenComparing(RelationInfo::name))
        .toList();
  }

  /** psql's {@code \l}, whose columns depend on psql's version. It lists the session's database. */
  private static Query createDatabaseListing(String text) {
    List<String> names = COLUMN_ALIAS.matcher(text).results().map(alias -> alias.group(1)).toList();
    return new Query(
        names.stream().map(name -> new ColumnDefinition(name, DataTypes.TEXT)).toList(),
        context -> {
          Map<String, String> values =
              Map.of(
                  "Name", context.session().backend().activity().client().databaseName(),
                  "Owner", OWNER_NAME,
                  "Encoding", "UTF8",
                  "Locale Provider", "libc",
                  "Collate", "C",
                  "Ctype", "C");
          return List.of(Row.of(names.stream().map(values::get).toArray()));
        });
  }

  /** The queries of psql's {@code \d TABLE}, each of which has the table's OID as a literal. */
  private static @Nullable Query findTableQuery(String text) {
    Matcher oidLiteral = OID_LITERAL.matcher(text);
    if (!oidLiteral.find()) {
      return null;
    }
    int oid = (int) Long.parseLong(requireNonNullElse(oidLiteral.group(1), oidLiteral.group(2)));
    for (TableQuery query : TABLE_QUERIES) {
      if (text.startsWith(query.prefix)) {
        return createQuery(
            query.columnList,
            context -> {
              CatalogSnapshot catalog = context.transaction().getCatalogSnapshot();
              return query.reader.apply(
                  catalog,
                  catalog
                      .findTable(oid)
                      .orElseThrow(() ->
                          SqlErrors.createUnsupportedError(
                              "psql's \\d for this relation",
                              "It describes the tables of a live node.")));
            });
      }
    }
    return null;
  }
}
