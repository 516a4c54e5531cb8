package walsim.engine.catalog;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;

/** The catalog as one snapshot sees it. Immutable. */
public final class CatalogSnapshot {
  private final Map<Datum, Long> tids;
  private final Set<CatalogEntry> entries;
  private final Map<String, Sequence> sequences = new TreeMap<>();
  private final Map<Integer, Sequence> sequencesByOid = new HashMap<>();
  private final Map<String, Table> tables = new TreeMap<>();
  private final Map<Integer, Table> tablesByOid = new HashMap<>();
  private final Map<Integer, Table> tablesByFile = new HashMap<>();

  /** The entries other than tables, by class. */
  private final Map<Class<?>, List<CatalogEntry>> entriesByClass = new HashMap<>();

  CatalogSnapshot(List<Table> allTables, List<CatalogEntry> otherEntries, Map<Datum, Long> tids) {
    this.tids = tids;
    this.entries = new HashSet<>(otherEntries);
    for (Table table : allTables) {
      tables.put(table.name(), table);
      tablesByOid.put(table.oid(), table);
      tablesByFile.put(table.file(), table);
    }
    for (CatalogEntry entry : otherEntries) {
      entriesByClass.computeIfAbsent(entry.getClass(), _ -> new ArrayList<>()).add(entry);
      if (entry instanceof Sequence sequence) {
        sequences.put(sequence.name(), sequence);
        sequencesByOid.put(sequence.oid(), sequence);
      }
    }
  }

  /** Returns the tables, sorted by name. */
  public Map<String, Table> tables() {
    return Collections.unmodifiableMap(tables);
  }

  /** Throws PostgreSQL's error if {@code name} is not that of a table. */
  public Table getTable(String name) {
    Table table = tables.get(name);
    if (table == null) {
      throw createLookupError(name, "table");
    }
    return table;
  }

  public Optional<Table> findTable(int oid) {
    return Optional.ofNullable(tablesByOid.get(oid));
  }

  public Optional<Table> findTableByFile(int file) {
    return Optional.ofNullable(tablesByFile.get(file));
  }

  /** Returns the table that has an index with this name. */
  public Optional<Table> findTableByIndex(String indexName) {
    for (Table table : tables.values()) {
      if (table.findIndex(indexName) != null) {
        return Optional.of(table);
      }
    }
    return Optional.empty();
  }

  /** Returns the sequences, sorted by name. */
  public Map<String, Sequence> sequences() {
    return Collections.unmodifiableMap(sequences);
  }

  /** Throws PostgreSQL's error if {@code name} is not that of a sequence. */
  public Sequence getSequence(String name) {
    Sequence sequence = sequences.get(name);
    if (sequence == null) {
      throw createLookupError(name, "sequence");
    }
    return sequence;
  }

  /** Returns the sequence of a serial column of a table in this snapshot. */
  public Sequence getSequence(int oid) {
    return Objects.requireNonNull(sequencesByOid.get(oid));
  }

  /** Whether a table, an index or a sequence has this name. */
  public boolean hasRelation(String name) {
    return tables.containsKey(name)
        || sequences.containsKey(name)
        || findTableByIndex(name).isPresent();
  }

  /** Returns the error for a {@code name} that is not that of a relation of {@code kind}. */
  private SqlException createLookupError(String name, String kind) {
    return hasRelation(name)
        ? new SqlException(SqlState.WRONG_OBJECT_TYPE, "\"" + name + "\" is not a " + kind)
        : new SqlException(SqlState.UNDEFINED_TABLE, "relation \"" + name + "\" does not exist");
  }

  public int getRowCount() {
    return tids.size();
  }

  /** Returns the TID of a row that {@link CatalogRowCodec} encoded, if this snapshot has it. */
  public Optional<Long> findTid(Datum row) {
    return Optional.ofNullable(tids.get(row));
  }

  /** Returns the entries of one class, which must not be {@link Table}. */
  public <T extends CatalogEntry> Stream<T> streamEntries(Class<T> kind) {
    return entriesByClass.getOrDefault(kind, List.of()).stream().map(kind::cast);
  }

  public Optional<Publication> findPublication(String name) {
    return streamEntries(Publication.class)
        .filter(candidate -> candidate.name().equals(name))
        .findFirst();
  }

  public Publication getPublication(String name) {
    return findPublication(name).orElseThrow(() -> createUndefinedObjectError("publication", name));
  }

  public boolean isPublished(Publication publication, Table table) {
    return publication.allTables()
        || entries.contains(new Publication.Member(publication.oid(), table.oid()));
  }

  /** Returns the tables of {@code publication}, sorted by name. */
  public List<Table> listPublishedTables(Publication publication) {
    return tables.values().stream().filter(table -> isPublished(publication, table)).toList();
  }

  public Optional<Subscription> findSubscription(String name) {
    return streamEntries(Subscription.class)
        .filter(candidate -> candidate.name().equals(name))
        .findFirst();
  }

  public Subscription getSubscription(String name) {
    return findSubscription(name)
        .orElseThrow(() -> createUndefinedObjectError("subscription", name));
  }

  /** Returns the members of {@code subscription}, sorted by table OID (creation order). */
  public List<Subscription.Member> listMembers(Subscription subscription) {
    return streamEntries(Subscription.Member.class)
        .filter(member -> member.subscription() == subscription.oid())
        .sorted(Comparator.comparingInt(Subscription.Member::table))
        .toList();
  }

  public Optional<Subscription.Member> findMember(Subscription subscription, int table) {
    return streamEntries(Subscription.Member.class)
        .filter(member -> member.subscription() == subscription.oid() && member.table() == table)
        .findFirst();
  }

  /** The rows that put a table into a publication or a subscription. */
  public List<CatalogEntry> listMemberships(Table table) {
    return Stream.<CatalogEntry>concat(
            streamEntries(Publication.Member.class).filter(member -> member.table() == table.oid()),
            streamEntries(Subscription.Member.class)
                .filter(member -> member.table() == table.oid()))
        .toList();
  }

  private static SqlException createUndefinedObjectError(String kind, String name) {
    return new SqlException(SqlState.UNDEFINED_OBJECT, kind + " \"" + name + "\" does not exist");
  }
}
