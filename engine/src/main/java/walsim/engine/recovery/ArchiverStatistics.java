package walsim.engine.recovery;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The row of pg_stat_archiver. */
public record ArchiverStatistics(Attempts archived, Attempts failed, Instant resetTime) {
  /** A count of successful or of failed attempts, with the file and the time of the last one. */
  public record Attempts(long count, @Nullable String lastFile, @Nullable Instant lastTime) {
    public Attempts add(String file, Instant time) {
      return new Attempts(count + 1, file, time);
    }
  }

  public static ArchiverStatistics createEmpty(Instant resetTime) {
    var none = new Attempts(0, null, null);
    return new ArchiverStatistics(none, none, resetTime);
  }
}
