package walsim.analysis.names;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The successive names of one object. */
final class NameVersions<T> {
  private final NavigableMap<Long, T> namesByLsn = new TreeMap<>();

  /** The first reference whose lookup has not succeeded yet, or -1. */
  private long unresolvedLsn = -1;

  /** Identifies the catalog state of the last lookup. */
  long catalogGeneration = -1;

  /** Notes a reference at {@code lsn}, to which the result of the next lookup applies. */
  void addReference(long lsn) {
    if (unresolvedLsn < 0) {
      unresolvedLsn = lsn;
    }
  }

  /** Leaves the name at the unresolved reference unknown, or as it was before. */
  void abandonReference() {
    unresolvedLsn = -1;
  }

  boolean isResolved() {
    return unresolvedLsn < 0;
  }

  void resolve(T name) {
    Map.Entry<Long, T> last = namesByLsn.lastEntry();
    if (last == null || !last.getValue().equals(name)) {
      namesByLsn.put(unresolvedLsn, name);
    }
    unresolvedLsn = -1;
  }

  @Nullable T findName(long lsn) {
    Map.Entry<Long, T> entry = namesByLsn.floorEntry(lsn);
    return entry == null ? null : entry.getValue();
  }

  NavigableMap<Long, T> getNamesByLsn() {
    return namesByLsn;
  }
}
