package walsim.logical.decode;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.record.Invalidation;

/**
 * A transaction's invalidation messages (ReorderBufferAccumulateInvalidations). PostgreSQL appends
 * every message to one allocation, and fails at its size limit. A repeated message has no further
 * effect, so this class counts repeats and does not store them.
 */
final class InvalidationArray {
  /** PostgreSQL's MaxAllocSize. */
  private static final long MAX_ALLOCATION_BYTES = (1 << 30) - 1;

  private static final int MESSAGE_BYTES = 16;

  private final Set<Invalidation> distinctMessages = new LinkedHashSet<>(0);
  private long length;

  void add(Invalidation message) {
    grow(1);
    distinctMessages.add(message);
  }

  void addAll(InvalidationArray other) {
    grow(other.length);
    distinctMessages.addAll(other.distinctMessages);
  }

  /** Adds those of {@code messages} that the array lacks. */
  void addMissing(Collection<Invalidation> messages) {
    messages.stream().filter(message -> !distinctMessages.contains(message)).forEach(this::add);
  }

  private void grow(long messageCount) {
    long requestedBytes = (length + messageCount) * MESSAGE_BYTES;
    if (requestedBytes > MAX_ALLOCATION_BYTES) {
      throw new SqlException(
          SqlState.INTERNAL_ERROR, "invalid memory alloc request size " + requestedBytes);
    }
    length += messageCount;
  }

  Collection<Invalidation> getDistinctMessages() {
    return distinctMessages;
  }
}
