package walsim.analysis.forecast;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import walsim.wal.Lsn;

/** A map whose values change at LSNs. A key's first value also applies to earlier LSNs. */
final class VersionedMap<K, V> {
  private final Map<K, V> latestValues = new LinkedHashMap<>();

  /** Has only the keys whose value changed. */
  private final Map<K, NavigableMap<Long, V>> versionsByKey = new HashMap<>();

  /** Calls for one key must be in LSN order. */
  void put(K key, V value, long lsn) {
    V previous = latestValues.put(key, value);
    if (previous != null && !previous.equals(value)) {
      versionsByKey
          .computeIfAbsent(key, _ -> new TreeMap<>(Map.of(Lsn.NONE, previous)))
          .put(lsn, value);
    }
  }

  @Nullable V find(K key, long lsn) {
    NavigableMap<Long, V> versions = versionsByKey.get(key);
    return versions == null
        ? latestValues.get(key)
        : requireNonNull(versions.floorEntry(lsn)).getValue();
  }

  /** Returns the values of {@code key}, which must be present, oldest first. */
  Collection<V> listVersions(K key) {
    NavigableMap<Long, V> versions = versionsByKey.get(key);
    return versions == null ? List.of(requireNonNull(latestValues.get(key))) : versions.values();
  }

  Map<K, V> getLatestValues() {
    return latestValues;
  }
}
