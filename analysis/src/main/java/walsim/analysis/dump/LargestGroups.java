package walsim.analysis.dump;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the groups with the most bytes, and sums the others, in bounded memory. */
final class LargestGroups<K> {
  private record Entry<K>(K key, WalVolume volume, long sequenceNumber) {}

  private final Grouping grouping;
  private final int limit;

  /** Of equal groups, the earlier one ranks higher. */
  private final Comparator<Entry<K>> rankOrder =
      Comparator.<Entry<K>>comparingLong(entry -> -entry.volume.getTotalBytes())
          .thenComparingLong(Entry::sequenceNumber);

  private final PriorityQueue<Entry<K>> lowestRankFirst = new PriorityQueue<>(rankOrder.reversed());
  private final WalVolume omittedVolume = new WalVolume();
  private long groupCount;

  LargestGroups(Grouping grouping, int limit) {
    this.grouping = grouping;
    this.limit = limit;
  }

  /** Adds a complete group, unless it is empty. The key is created only if the group is kept. */
  void addGroup(WalVolume volume, Supplier<K> createKey) {
    if (volume.isEmpty()) {
      return;
    }
    groupCount++;
    if (lowestRankFirst.size() == limit) {
      if (volume.getTotalBytes() <= lowestRankFirst.element().volume.getTotalBytes()) {
        omittedVolume.add(volume);
        return;
      }
      omittedVolume.add(lowestRankFirst.remove().volume);
    }
    lowestRankFirst.add(new Entry<>(createKey.get(), volume, groupCount));
  }

  /**
   * Lists the groups, then the sum of the omitted ones, then {@code remainder} unless it is empty.
   * Minutes are in the order in which they were added, and other groups largest first.
   */
  DumpStatistics.Groups createResult(
      Function<K, String> getName,
      Function<K, RecordGroup.@Nullable Details> getDetails,
      RecordGroup remainder) {
    var entries = new ArrayList<>(lowestRankFirst);
    entries.sort(
        grouping == Grouping.MINUTE ? Comparator.comparingLong(Entry::sequenceNumber) : rankOrder);
    List<RecordGroup> groups = new ArrayList<>();
    for (Entry<K> entry : entries) {
      groups.add(entry.volume.toGroup(getName.apply(entry.key), getDetails.apply(entry.key)));
    }
    long omittedCount = groupCount - entries.size();
    if (omittedCount > 0) {
      groups.add(omittedVolume.toGroup("(other " + grouping.label() + "s)", null));
    }
    if (remainder.records() > 0) {
      groups.add(remainder);
    }
    return new DumpStatistics.Groups(grouping, groups, omittedCount);
  }
}
