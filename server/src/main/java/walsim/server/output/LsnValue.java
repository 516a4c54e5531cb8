package walsim.server.output;

import org.jspecify.annotations.Nullable;
import walsim.wal.Lsn;

/** An LSN in a result. In JSON and as text it has PostgreSQL's form, such as {@code 0/16B3748}. */
public record LsnValue(long value) {
  /** Null for {@link Lsn#NONE}. */
  public static @Nullable LsnValue ofNullable(long lsn) {
    return lsn == Lsn.NONE ? null : new LsnValue(lsn);
  }

  @Override
  public String toString() {
    return Lsn.format(value);
  }
}
