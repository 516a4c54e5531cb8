package walsim.analysis.forecast;

import static java.util.Objects.requireNonNullElse;
import static walsim.cluster.catalog.Relation.isSystemOid;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;
import walsim.wal.Lsn;

/**
 * The names of databases and relations: at each LSN if they come from a catalog, or at the time
 * when {@link #QUERY} ran. Lock records identify relations by OID, and block references by file
 * number. An unknown number is printed as a number.
 */
public final class RelationNames {
  /** The SQL to run with {@code psql --csv} in each database of interest. */
  public static final String QUERY =
      """
      select oid as database_oid, datname as database, null::oid as oid, null::oid as file,
             null::text as kind, null::oid as parent, null::text as schema, null::text as name
        from pg_database
      union all
      select case when c.relisshared then 0 else d.oid end, d.datname, c.oid, pg_relation_filenode(c.oid),
             c.relkind::text, coalesce(i.indrelid, t.oid, p.inhparent), n.nspname, c.relname
        from pg_class c
        join pg_namespace n on n.oid = c.relnamespace
        join pg_database d on d.datname = current_database()
        left join pg_index i on i.indexrelid = c.oid
        left join pg_class t on t.reltoastrelid = c.oid
        left join pg_inherits p on p.inhrelid = c.oid and p.inhseqno = 1
      union all
      select distinct d.oid, d.datname, u.refobjid, null::oid, 'view reads', r.ev_class, null::text, null::text
        from pg_rewrite r
        join pg_class v on v.oid = r.ev_class and v.relkind = 'v'
        join pg_depend u on u.classid = 'pg_rewrite'::regclass and u.objid = r.oid and u.refclassid = 'pg_class'::regclass
        join pg_database d on d.datname = current_database();
      """;

  /** Bounds the traversal of parents and views, which may be cyclic in invalid input. */
  static final int MAX_DEPTH = 100;

  /** An OID or a file number within a database. */
  public record Id(int database, int number) {}

  /**
   * A row of pg_class.
   *
   * @param parent the table of an index, of a TOAST table or of a partition, or 0
   * @param kind pg_class.relkind
   */
  public record Relation(Id id, int parent, char kind, String schema, String name) {
    public boolean isIndex() {
      return kind == 'i' || kind == 'I';
    }

    public boolean isToastTable() {
      return kind == 't';
    }

    public boolean isPartitionedTable() {
      return kind == 'p';
    }

    boolean isTable() {
      return kind == 'r' || kind == 'p';
    }

    public String getQualifiedName() {
      return schema + "." + name;
    }

    List<String> getNameParts() {
      return List.of(schema, name);
    }
  }

  private final VersionedMap<Integer, String> databases = new VersionedMap<>();
  private final VersionedMap<Id, Relation> relations = new VersionedMap<>();
  private final Map<Id, Integer> oidsByFile = new HashMap<>();
  private final Map<Id, Set<Id>> viewDependencies = new HashMap<>();
  private final Map<Id, Set<Id>> dependentViews = new HashMap<>();
  private final Set<Integer> databasesInWal = new HashSet<>();
  private final Map<Id, Long> lockedRelations = new HashMap<>();

  /** {@code files} may be empty, in which case no name is known. */
  public RelationNames(List<Path> files) {
    for (Path file : files) {
      List<CsvTable.Row> rows =
          CsvTable.read(
              file,
              List.of(
                  "database_oid", "database", "oid", "file", "kind", "parent", "schema", "name"),
              List.of(),
              CsvTable.WhitespaceMode.SIGNIFICANT);
      if (rows.isEmpty()) {
        throw new InputException(file + " has no names");
      }
      rows.forEach(this::addRow);
    }
  }

  private void addRow(CsvTable.Row row) {
    row.requireCell("database_oid");
    int database = readOid(row, "database_oid");
    if (row.get("oid").isEmpty()) {
      addDatabase(database, row.requireVerbatim("database"), Lsn.MAX);
      return;
    }
    if (row.get("kind").equalsIgnoreCase("view reads")) {
      addViewDependency(
          new Id(database, readOid(row, "parent")), new Id(database, readOid(row, "oid")));
      return;
    }
    var relation =
        new Relation(
            new Id(database, readOid(row, "oid")),
            readOid(row, "parent"),
            row.get("kind").isEmpty() ? '?' : Character.toLowerCase(row.get("kind").charAt(0)),
            row.requireVerbatim("schema"),
            row.requireVerbatim("name"));
    addRelation(relation, readOid(row, "file"), Lsn.MAX);
  }

  private static int readOid(CsvTable.Row row, String column) {
    String text = row.get(column);
    Integer oid = text.isEmpty() ? Integer.valueOf(0) : parseOid(text);
    if (oid == null) {
      throw row.createInputError(column + " \"" + text + "\" is not an OID");
    }
    return oid;
  }

  /**
   * Accepts the digit grouping and the decimals that a spreadsheet adds. Returns null if {@code
   * text} is not an OID.
   */
  static @Nullable Integer parseOid(String text) {
    String digits =
        text.matches("\\d{1,3}([,. ']\\d{3})+")
            ? text.replaceAll("\\D", "")
            : text.replaceFirst("[.,]00?$", "");
    return digits.matches("\\d{1,10}") && Long.parseLong(digits) >>> 32 == 0
        ? Integer.parseUnsignedInt(digits)
        : null;
  }

  /** Records the name that a database has from {@code lsn} on. */
  void addDatabase(int oid, String name, long lsn) {
    databases.put(oid, name, lsn);
  }

  /**
   * Records what a relation is from {@code lsn} on.
   *
   * @param fileNumber 0 if the relation has no file
   */
  void addRelation(Relation relation, int fileNumber, long lsn) {
    relations.put(relation.id, relation, lsn);
    oidsByFile.put(new Id(relation.id.database, fileNumber), relation.id.number);
  }

  void addViewDependency(Id view, Id source) {
    viewDependencies.computeIfAbsent(view, _ -> new LinkedHashSet<>()).add(source);
    dependentViews.computeIfAbsent(source, _ -> new LinkedHashSet<>()).add(view);
  }

  /**
   * Registers the databases and the locked relations of {@code eventLog}, which may have been
   * dropped before the names were read.
   */
  public void registerWalObjects(ConflictEventLog eventLog) {
    eventLog.collectDatabases().forEach(databasesInWal::add);
    for (ConflictEvent event : eventLog.events()) {
      if (event instanceof ConflictEvent.ExclusiveLock lock) {
        lockedRelations.put(
            new Id(lock.database(), lock.relation()),
            lock.creationLsn == Lsn.NONE
                ? Interval.MIN_TIME
                : eventLog.clock().getWriteTime(lock.creationLsn).upperBound());
      }
    }
  }

  public boolean isEmpty() {
    return databases.getLatestValues().isEmpty() && relations.getLatestValues().isEmpty();
  }

  public @Nullable String findDatabaseName(int oid, long lsn) {
    return databases.find(oid, lsn);
  }

  /** Returns the databases that ever had {@code name}. */
  public List<Integer> findDatabases(String name) {
    return databases.getLatestValues().keySet().stream()
        .filter(oid -> databases.listVersions(oid).contains(name))
        .toList();
  }

  public String getDatabaseName(int oid, long lsn) {
    String name = oid == 0 ? "(all)" : findDatabaseName(oid, lsn);
    return name == null ? Integer.toUnsignedString(oid) : name;
  }

  public @Nullable Relation findRelation(int database, int oid, long lsn) {
    return relations.find(new Id(database, oid), lsn);
  }

  public @Nullable Relation findRelationOfFile(int database, int fileNumber, long lsn) {
    Integer oid = oidsByFile.get(new Id(database, fileNumber));
    return oid == null ? null : findRelation(database, oid, lsn);
  }

  /** Returns the name of the table that {@code oid} is, or belongs to. */
  public String getTableName(int database, int oid, long lsn) {
    Relation relation = findRelation(database, oid, lsn);
    return relation == null
        ? "relation " + Integer.toUnsignedString(oid)
        : getRootTable(relation, lsn).getQualifiedName();
  }

  /** Returns the relation's name, followed by its table's name if it belongs to a table. */
  String describeRelation(int database, int oid, long lsn) {
    Relation relation = findRelation(database, oid, lsn);
    String table = getTableName(database, oid, lsn);
    return relation == null || relation.getQualifiedName().equals(table)
        ? table
        : relation.getQualifiedName() + " of " + table;
  }

  public String getTableNameOfFile(int database, int number, long lsn) {
    Relation relation = findRelationOfFile(database, number, lsn);
    return relation == null
        ? "file " + Integer.toUnsignedString(number)
        : getRootTable(relation, lsn).getQualifiedName();
  }

  /**
   * The OID of the relation that a file belongs to, or null if that is unknown. A relation's first
   * file has the number of its OID, and a number below FirstNormalObjectId is always a first file.
   */
  @Nullable Integer findRelationOid(int database, int fileNumber) {
    var id = new Id(database, fileNumber);
    Integer oid = oidsByFile.get(id);
    if (oid != null) {
      return oid;
    }
    return getRelations().containsKey(id) || isSystemOid(fileNumber) ? fileNumber : null;
  }

  /** Whether a relation is a catalog or a temporary table, which standby queries do not hold. */
  public boolean isInternalRelation(int database, int oid, long lsn) {
    return isSystemOid(oid) || isTemporary(findRelation(database, oid, lsn));
  }

  /** As {@link #isInternalRelation}, for the relation of a file. */
  public boolean isInternalFile(int database, int fileNumber, long lsn) {
    Integer oid = findRelationOid(database, fileNumber);
    return oid != null && isInternalRelation(database, oid, lsn);
  }

  /** Whether {@code relation} is known to be visible only to one session of the primary. */
  public static boolean isTemporary(@Nullable Relation relation) {
    return relation != null
        && (relation.schema.startsWith("pg_temp_") || relation.schema.startsWith("pg_toast_temp_"));
  }

  private Relation getRootTable(Relation part, long lsn) {
    Relation table = part;
    for (int depth = 0; depth < MAX_DEPTH && table.parent != 0; depth++) {
      table = requireNonNullElse(findRelation(table.id.database, table.parent, lsn), table);
    }
    return table;
  }

  /**
   * Returns the unqualified names by which a statement can read {@code relation}: its own, its
   * parents', and those of the views that read any of these.
   */
  public Set<String> collectReferringNames(Relation relation, long lsn) {
    var names = new HashSet<String>();
    var visited = new HashSet<Id>();
    var pending = new ArrayDeque<>(List.of(relation.id));
    for (Id id = pending.poll(); id != null; id = pending.poll()) {
      Relation current = relations.find(id, lsn);
      if (current != null && visited.add(id)) {
        names.add(current.name);
        pending.add(new Id(id.database, current.parent));
        pending.addAll(dependentViews.getOrDefault(id, Set.of()));
      }
    }
    return names;
  }

  /** Returns the latest name of each database, by OID. */
  Map<Integer, String> getDatabases() {
    return databases.getLatestValues();
  }

  /** Returns the latest version of each relation, by OID. */
  Map<Id, Relation> getRelations() {
    return relations.getLatestValues();
  }

  /** Returns the versions of a relation, oldest first. */
  Collection<Relation> listVersions(Id relation) {
    return relations.listVersions(relation);
  }

  /** Returns the relations that {@code view} reads; empty if it is not a view. */
  Set<Id> getViewDependencies(Id view) {
    return viewDependencies.getOrDefault(view, Set.of());
  }

  boolean isDatabaseInWal(int oid) {
    return databasesInWal.contains(oid);
  }

  /**
   * Returns the relations that the WAL locks, each with a time by which it was created, or {@link
   * Interval#MIN_TIME} if it is older than the WAL.
   */
  Map<Id, Long> getLockedRelations() {
    return lockedRelations;
  }
}
