package walsim.wal.queue;

import java.io.File;
import java.io.Serial;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import walsim.wal.InputException;

/**
 * Configures Chronicle queues, and changes no JVM-wide state. Chronicle's only network client is in
 * the artifact {@code chronicle-analytics}, which the build excludes and bans.
 */
final class ChronicleQueueFactory {
  static final String SUFFIX = ".cq4";

  private static final DateTimeFormatter FILE_NAME =
      DateTimeFormatter.ofPattern("yyyyMMdd-HH'F" + SUFFIX + "'", Locale.ROOT);

  static final int BLOCK_SIZE = 64 << 20;

  /** Chronicle creates each file as a sparse file of 1.25 blocks. */
  static final int FILE_LENGTH = BLOCK_SIZE + BLOCK_SIZE / 4;

  /**
   * Chronicle calls {@code mkdirs} whenever it opens a queue, also a read-only one. That would
   * recreate the path of a node whose directory has just been moved or removed.
   */
  private static final class ExistingDirectory extends File {
    @Serial private static final long serialVersionUID = 1;

    ExistingDirectory(Path directory) {
      super(directory.toString());
    }

    @Override
    public boolean mkdirs() {
      return false;
    }
  }

  private ChronicleQueueFactory() {}

  /** Parses the cycle number, which is a count of hours, from the name of {@code file}. */
  static int parseCycle(Path file) {
    try {
      return Math.toIntExact(
          LocalDateTime.parse(file.getFileName().toString(), FILE_NAME)
                  .toEpochSecond(ZoneOffset.UTC)
              / TimeUnit.HOURS.toSeconds(1));
    } catch (DateTimeParseException e) {
      throw new InputException(file + " does not have the name format of a walsim queue file", e);
    }
  }

  /** Files roll when {@code cycle} changes, and never by the wall clock, which is not monotonic. */
  static SingleChronicleQueueBuilder createBuilder(Path directory, IntSupplier cycle) {
    return SingleChronicleQueueBuilder.binary(new ExistingDirectory(directory))
        .blockSize(BLOCK_SIZE)
        .rollCycle(RollCycles.FAST_HOURLY)
        .timeProvider(() -> (long) cycle.getAsInt() * RollCycles.FAST_HOURLY.lengthInMillis());
  }
}
