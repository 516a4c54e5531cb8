package walsim.engine.replication;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.MalformedWalException;

/** Why a replication slot can no longer be used. */
public enum InvalidationCause {
  WAL_REMOVED,
  ROWS_REMOVED,

  IDLE_TIMEOUT;

  /** Slot files store the position in this list, from 1. */
  private static final List<InvalidationCause> BY_CODE =
      List.of(WAL_REMOVED, ROWS_REMOVED, IDLE_TIMEOUT);

  /** The value of invalidation_reason in pg_replication_slots. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the error for an attempt to use a slot that was invalidated for this cause. */
  SqlException createError(String slotName) {
    return new SqlException(
            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
            "can no longer access replication slot \"" + slotName + "\"")
        .withDetail("This replication slot has been invalidated due to \"" + label() + "\".");
  }

  static @Nullable InvalidationCause read(ByteReader in) {
    int code = in.readInt32();
    if (code < 0 || code > values().length) {
      throw new MalformedWalException("unknown slot invalidation cause " + code);
    }
    return code == 0 ? null : BY_CODE.get(code - 1);
  }

  static ByteWriter write(@Nullable InvalidationCause cause, ByteWriter out) {
    return out.writeInt32(cause == null ? 0 : BY_CODE.indexOf(cause) + 1);
  }
}
