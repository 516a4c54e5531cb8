package walsim.analysis.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.engine.page.Tid;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexDefinition.Bound;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.scan.IndexRange;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.primary.btree.BtreeBuilder;
import walsim.primary.btree.BtreeInserter;
import walsim.primary.btree.BtreeVacuum;

/** Compares random builds, insertions and vacuums of random indexes with a sorted set. */
class BtreeModelTest {
  private static final List<DataType> TYPES =
      List.of(
          DataTypes.INT2,
          DataTypes.INT4,
          DataTypes.INT8,
          DataTypes.TEXT,
          DataTypes.TEXT,
          DataTypes.BOOL,
          DataTypes.NUMERIC,
          DataTypes.FLOAT8,
          DataTypes.TIMESTAMP);

  /** The total length of a key's text values that still fits with any three other columns. */
  private static final int MAX_TEXT_LENGTH = 2630;

  /** Each value is represented by an integer, whose order is that of the value. */
  private record Entry(List<Integer> ranks, long tid) {}

  private final List<DataType> types = new ArrayList<>();
  private final List<KeyColumn> keys = new ArrayList<>();
  private final TreeSet<Entry> model =
      new TreeSet<>(
          Comparator.comparing(Entry::ranks, this::compareKeys).thenComparingLong(Entry::tid));
  private final Set<Long> usedTids = new HashSet<>();
  private Random random;
  private int valueCount;
  private int textLength;

  static LongStream listSeeds() {
    long first = Long.getLong("walsim.seed", 0);
    return LongStream.range(first, first + Integer.getInteger("walsim.cases", 20));
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void indexAgreesWithSortedSet(long seed) {
    random = new Random(new Random(seed).nextLong());
    int columnCount = 1 + random.nextInt(4);
    for (int column = 0; column < columnCount; column++) {
      types.add(TYPES.get(random.nextInt(TYPES.size())));
      keys.add(KeyColumn.of(column, random.nextBoolean(), random.nextBoolean()));
    }
    valueCount = chooseValue(3, 30, 10_000);
    textLength = chooseValue(10, 300, MAX_TEXT_LENGTH / columnCount);
    boolean isUnique = random.nextInt(3) == 0;
    try (var index = new WrittenIndex(types, keys, chooseValue(3, 7, 1000, 1000))) {
      var builder = new BtreeBuilder(index.tree, false);
      for (int count = chooseValue(0, 1, 700); count > 0; count--) {
        Entry entry = createEntry();
        builder.add(encodeKey(entry.ranks), entry.tid, true);
        model.add(entry);
      }
      builder.build();
      for (int round = 0; round < 3; round++) {
        checkIndex(index);
        insertEntries(index, isUnique);
        checkIndex(index);
        removeEntries(index);
      }
      checkIndex(index);
    }
  }

  @Test
  void structureCheckDetectsAnotherOrder() {
    types.add(DataTypes.TEXT);
    keys.add(KeyColumn.of(0, true, true));
    try (var index = new WrittenIndex(types, keys, 1000)) {
      index.tree.initialize();
      var inserter = new BtreeInserter(index.tree);
      inserter.insert(new Datum[] {Datum.of(new byte[] {'a'})}, Tid.of(0, 1));
      inserter.insert(new Datum[] {Datum.of(new byte[] {'b'})}, Tid.of(0, 2));
      IndexDefinition actual = index.definition;
      List<KeyColumn> ascending = List.of(KeyColumn.of(0, false, false));

      assertThatThrownBy(() ->
              index.checkStructure(
                  IndexDefinition.of("i", actual.locator(), actual.descriptor(), ascending)))
          .isInstanceOf(IndexCorruptionException.class);
    }
  }

  private int chooseValue(int... values) {
    return values[random.nextInt(values.length)];
  }

  private Integer createRank(int column) {
    int count = types.get(column).equals(DataTypes.BOOL) ? 2 : valueCount;
    return random.nextInt(10) == 0 ? null : random.nextInt(count);
  }

  private Entry createEntry() {
    long tid;
    do {
      tid = Tid.of(random.nextInt(100_000), 1 + random.nextInt(200));
    } while (!usedTids.add(tid));
    return new Entry(IntStream.range(0, types.size()).mapToObj(this::createRank).toList(), tid);
  }

  private Datum[] encodeKey(List<Integer> ranks) {
    return IntStream.range(0, ranks.size())
        .mapToObj(column -> encodeValue(column, ranks.get(column)))
        .toArray(Datum[]::new);
  }

  private Datum encodeValue(int column, Integer rank) {
    DataType type = types.get(column);
    if (rank == null) {
      return null;
    }
    if (type.equals(DataTypes.TEXT)) {
      int length = rank % 3 == 0 ? rank % 7 : textLength - rank % 3 * rank % 5;
      return Datum.of((Integer.toString(100_000 + rank) + "x".repeat(length)).getBytes(UTF_8));
    }
    if (type.equals(DataTypes.NUMERIC) || type.equals(DataTypes.FLOAT8)) {
      return type.parseText(Double.toString((rank - 20) / 4.0), TextFormat.DEFAULT);
    }
    return Datum.ofLong(type.equals(DataTypes.BOOL) ? rank : rank - 20, type.layout().length());
  }

  private int compareKeys(List<Integer> left, List<Integer> right) {
    for (KeyColumn key : keys) {
      Comparator<Integer> order =
          key.isDescending() ? Comparator.reverseOrder() : Comparator.naturalOrder();
      int result =
          (key.sortsNullsFirst() ? Comparator.nullsFirst(order) : Comparator.nullsLast(order))
              .compare(left.get(key.tableColumn()), right.get(key.tableColumn()));
      if (result != 0) {
        return result;
      }
    }
    return 0;
  }

  /** In a unique index, the entries with an even TID count as live. */
  private void insertEntries(WrittenIndex index, boolean isUnique) {
    var entries = new ArrayList<>(IntStream.range(0, 500).mapToObj(_ -> createEntry()).toList());
    switch (random.nextInt(3)) {
      case 0 -> entries.sort(model.comparator());
      case 1 -> entries.sort(model.comparator().reversed());
      default -> {}
    }
    var inserter = new BtreeInserter(index.tree);
    for (Entry entry : entries) {
      boolean conflicts =
          isUnique
              && entry.ranks.stream().allMatch(rank -> rank != null)
              && model.subSet(new Entry(entry.ranks, 0), new Entry(entry.ranks, Tid.MAX)).stream()
                  .anyMatch(other -> other.tid % 2 == 0);
      if (isUnique) {
        assertThat(inserter.insertUnique(encodeKey(entry.ranks), entry.tid, tid -> tid % 2 == 0))
            .isEqualTo(!conflicts);
      } else {
        inserter.insert(encodeKey(entry.ranks), entry.tid);
      }
      if (!conflicts) {
        model.add(entry);
      }
    }
  }

  /** Removes a contiguous range, which empties pages, and a tenth of the other entries. */
  private void removeEntries(WrittenIndex index) {
    int start = random.nextInt(model.size());
    int end = start + random.nextInt(model.size());
    var deadTids = new HashSet<Long>();
    int position = 0;
    for (Entry entry : model) {
      if ((position >= start && position < end) || random.nextInt(10) == 0) {
        deadTids.add(entry.tid);
      }
      position++;
    }
    model.removeIf(entry -> deadTids.contains(entry.tid));
    var vacuum = new BtreeVacuum(index.tree);
    vacuum.removeEntries(deadTids::contains);
    index.consumeXid();
    vacuum.recyclePages();
  }

  private void checkIndex(WrittenIndex index) {
    index.checkStructure(index.definition);
    assertThat(index.scanTids(IndexRange.ALL, Direction.FORWARD))
        .isEqualTo(model.stream().map(Entry::tid).toList());
    List<Entry> entries = List.copyOf(model);
    for (int i = 0; i < 5 && !entries.isEmpty(); i++) {
      checkRange(index, entries.get(random.nextInt(entries.size())).ranks);
    }
  }

  private void checkRange(WrittenIndex index, List<Integer> existingKey) {
    int column = random.nextInt(types.size() + 1);
    List<Integer> prefix = existingKey.subList(0, column);
    Integer low = column < types.size() && random.nextBoolean() ? existingKey.get(column) : null;
    Integer high = column < types.size() && random.nextBoolean() ? createRank(column) : null;
    int lowExclusion = random.nextInt(2);
    int highExclusion = random.nextInt(2);
    IndexRange range =
        index.definition.createRange(
            Arrays.asList(encodeKey(prefix)),
            low == null ? null : new Bound(encodeValue(column, low), lowExclusion == 0),
            high == null ? null : new Bound(encodeValue(column, high), highExclusion == 0));
    List<Long> expected =
        model.stream()
            .filter(entry -> entry.ranks.subList(0, column).equals(prefix))
            .filter(entry -> (low == null && high == null) || entry.ranks.get(column) != null)
            .filter(entry -> low == null || entry.ranks.get(column) >= low + lowExclusion)
            .filter(entry -> high == null || entry.ranks.get(column) <= high - highExclusion)
            .map(Entry::tid)
            .toList();
    assertThat(index.scanTids(range, Direction.FORWARD)).isEqualTo(expected);
    assertThat(index.scanTids(range, Direction.BACKWARD)).isEqualTo(expected.reversed());
  }
}
