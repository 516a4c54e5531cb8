package walsim.wal;

import java.util.LinkedHashMap;
import java.util.Map;

/** Counts records by kind. One thread writes; other threads may read slightly stale counts. */
public final class RecordCounts {
  private final long[] counts = new long[RecordKind.COUNT];

  private final PostgresVersion version;

  public RecordCounts(PostgresVersion version) {
    this.version = version;
  }

  public void add(RecordKind kind) {
    counts[kind.index()]++;
  }

  public void add(RecordKind kind, long amount) {
    counts[kind.index()] += amount;
  }

  /** Returns the counts keyed by pg_waldump's record names, in pg_waldump's order. */
  public Map<String, Long> getCountsByName() {
    var named = new LinkedHashMap<String, Long>();
    for (int index = 0; index < counts.length; index++) {
      if (counts[index] > 0) {
        String name = RecordKind.of(version, index >> 4, (index & 15) << 4).toString();
        named.put(name, named.getOrDefault(name, 0L) + counts[index]);
      }
    }
    return named;
  }
}
