package walsim.server.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.engine.runtime.Disk;
import walsim.wal.Bytes;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.queue.ReadOnlyQueueWal;

/**
 * The position and checksum of a recent commit record that a subscriber has applied. A publisher
 * without that record has diverged, as one that was restored from an older copy has.
 */
public record AppliedCommitFile(NodeDirectory subscriber, NodeDirectory publisher) {
  private static final String FILE_NAME = "walsim.applied";
  private static final Pattern FORMAT =
      Pattern.compile("(\\p{XDigit}{1,8}/\\p{XDigit}{1,8}) (\\p{XDigit}{8})");

  /** These records contain a timestamp, so two primaries do not write identical ones. */
  private static final Set<RecordType> COMMIT_TYPES =
      EnumSet.of(RecordType.COMMIT, RecordType.PREPARE, RecordType.COMMIT_PREPARED);

  private static final long SEARCH_BYTES = 1 << 20;

  private record Commit(long lsn, int checksum) {
    static Commit of(WalRecord record) {
      return new Commit(
          record.lsn(), Bytes.computeCrc(record.bytes(), record.offset(), record.length()));
    }
  }

  boolean exists() {
    return Files.exists(getPath());
  }

  /**
   * Throws {@link InputException} if the publisher lacks the commit, unless it has removed that
   * WAL.
   */
  void validatePublisher() {
    try (ReadOnlyQueueWal wal = publisher.readWal()) {
      readCommit().ifPresent(commit -> requireCommit(wal, commit));
    }
  }

  /** Saves the last commit up to {@code appliedLsn}, unless the publisher's WAL is unavailable. */
  public void save(long appliedLsn, Disk subscriberDisk) {
    findLastCommit(appliedLsn)
        .map(commit -> "%s %08X\n".formatted(Lsn.format(commit.lsn), commit.checksum))
        .ifPresent(line -> subscriberDisk.replace(FILE_NAME, line.getBytes(UTF_8)));
  }

  private Optional<Commit> findLastCommit(long appliedLsn) {
    var last = new AtomicReference<Commit>();
    try (ReadOnlyQueueWal wal = publisher.readWal()) {
      subscriber.requireSubscriberOf(publisher);
      readCommit().ifPresent(commit -> requireCommit(wal, commit));
      wal.scan(
          Math.max(wal.readStartLsn(), appliedLsn - SEARCH_BYTES),
          record -> {
            if (record.endLsn() <= appliedLsn && COMMIT_TYPES.contains(record.type())) {
              last.set(Commit.of(record));
            }
            return record.endLsn() < appliedLsn;
          });
      wal.getIdentity().requireUnchanged();
      return Optional.ofNullable(last.get());
    } catch (InputException | UncheckedIOException _) {
      // The saved commit stays valid, and the next connection reports a diverged publisher.
      return Optional.empty();
    }
  }

  private void requireCommit(ReadOnlyQueueWal wal, Commit commit) {
    long endLsn = wal.flushedLsn();
    if (endLsn <= commit.lsn) {
      throw createDivergenceError(commit, "its WAL ends at " + Lsn.format(endLsn));
    }
    try {
      if (!wal.readFirstRecord(commit.lsn, Commit::of).equals(Optional.of(commit))) {
        throw createDivergenceError(commit, "its WAL has a different record there");
      }
    } catch (InputException e) {
      if (wal.readStartLsn() <= commit.lsn) {
        throw e;
      }
    }
  }

  private InputException createDivergenceError(Commit commit, String cause) {
    return new InputException(
        "%s has applied a commit at %s that %s lacks, since %s: follow the original publisher, or subscribe again in an empty directory"
            .formatted(subscriber, Lsn.format(commit.lsn), publisher, cause));
  }

  private Optional<Commit> readCommit() {
    if (!exists()) {
      return Optional.empty();
    }
    Matcher fields = FORMAT.matcher(String.join("\n", FileIo.readLines(getPath())));
    if (!fields.matches()) {
      throw new InputException(
          getPath() + " does not hold an LSN and a checksum: remove it to skip this check once");
    }
    return Optional.of(
        new Commit(Lsn.parse(fields.group(1)), HexFormat.fromHexDigits(fields.group(2))));
  }

  private Path getPath() {
    return subscriber.path().resolve(FILE_NAME);
  }
}
