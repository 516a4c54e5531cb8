package walsim.analysis.divergence;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.TransactionOutcome;
import walsim.analysis.divergence.AbandonedWal.PreparedEnd;
import walsim.analysis.divergence.DivergenceResult.LostTransaction;
import walsim.analysis.divergence.DivergenceResult.Outcome;
import walsim.analysis.divergence.DivergenceResult.PreparedTransaction;
import walsim.analysis.divergence.SharedWalSearch.FoundCheckpoint;
import walsim.analysis.replay.RewoundCluster;
import walsim.cluster.backup.Backup;
import walsim.server.output.LsnValue;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.segment.BackupLabel;
import walsim.wal.segment.PgControl;
import walsim.wal.time.TimeValue;

/** Finds what an old primary did after the fork that its successor lacks. */
public final class Divergence {
  /** A data directory, its {@code pg_wal} or an archive, and the WAL in it. */
  public record Source(Path location, ReadableWal wal) {
    boolean isCluster() {
      return Files.exists(location.resolve(PgControl.FILE));
    }

    /** Whether it has all WAL that its server wrote. An archive or a backup does not. */
    boolean hasEndOfWal() {
      Path dataDirectory = isCluster() ? location : location.resolve("..");
      return (isCluster() || Files.isDirectory(location.resolve("archive_status")))
          && !Files.exists(dataDirectory.resolve(BackupLabel.FILE));
    }
  }

  /**
   * The inputs.
   *
   * @param baseSelector returns a backup from before the given LSN; null to use the old primary's
   *     own files
   * @param scriptFile the SQL script to write, or null
   */
  public record Request(
      Source oldPrimary,
      Source newPrimary,
      @Nullable LongFunction<Path> baseSelector,
      @Nullable Path scriptFile,
      ZoneId zone) {}

  private final Request request;
  private final ReadableWal oldWal;
  private final long forkLsn;
  private final @Nullable PgControl control;
  private final SharedWalSearch sharedWal;
  private final NewPrimaryActivity successor;

  private Divergence(Request request) {
    this.request = request;
    this.oldWal = request.oldPrimary.wal;
    this.forkLsn = ForkFinder.findForkLsn(oldWal, request.newPrimary.wal);
    this.control = request.oldPrimary.isCluster() ? readControlFile(request.oldPrimary) : null;
    this.sharedWal = new SharedWalSearch(oldWal, forkLsn, request.zone);
    this.successor =
        new NewPrimaryActivity(request.newPrimary.location, request.newPrimary.wal, forkLsn);
  }

  /**
   * Compares the two servers.
   *
   * @throws InputException if no promotion separates them, if the old one is running, if an archive
   *     cannot show whether anything was lost, or if a requested script would be incomplete
   */
  public static DivergenceResult analyze(Request request) {
    return new Divergence(request).analyze();
  }

  private static PgControl readControlFile(Source source) {
    try (Backup files = Backup.openDirectory(source.location)) {
      files.requireUsable(source.wal.version());
      return files.readControlFile(source.wal.version());
    }
  }

  private DivergenceResult analyze() {
    AbandonedWal abandoned =
        AbandonedWal.read(
            oldWal, forkLsn, control == null ? Lsn.MAX : control.checkpointLsn(), request.zone);
    var lostOutcomes = new ArrayList<>(abandoned.outcomes());
    var committedOnBoth = new HashSet<Integer>();
    List<PreparedTransaction> prepared = comparePrepared(abandoned.preparedEnds(), committedOnBoth);
    lostOutcomes.removeIf(outcome -> committedOnBoth.contains(outcome.xid()));
    boolean isComplete = request.oldPrimary.hasEndOfWal() || abandoned.endsWithShutdown();
    if (!isComplete && lostOutcomes.isEmpty() && prepared.isEmpty()) {
      throw new InputException(
          "%s has no commit between the fork at %s and its end at %s, but an archive or a backup lacks the last WAL of a server that failed: give the old primary's data directory or pg_wal"
              .formatted(oldWal.name(), Lsn.format(forkLsn), Lsn.format(abandoned.endLsn())));
    }
    var changes = new LostChanges();
    DivergenceResult.Script script = null;
    if (request.scriptFile != null) {
      script = writeScript(request.scriptFile, lostOutcomes, prepared, committedOnBoth, changes);
    } else if (!lostOutcomes.isEmpty()) {
      readChanges(lostOutcomes, committedOnBoth, changes);
    }
    return new DivergenceResult(
        new LsnValue(forkLsn),
        abandoned.endLsn() < forkLsn ? null : sharedWal.findLastTime(),
        successor.findPromotionTime(request.zone),
        oldWal.history().timeline(),
        request.newPrimary.wal.history().timeline(),
        new LsnValue(abandoned.endLsn()),
        abandoned.getEndTime(),
        isComplete,
        abandoned.endLsn() > oldWal.layout().getRecordStartLsn(forkLsn),
        describeRewind(),
        describeLost(lostOutcomes, prepared, changes),
        prepared,
        script);
  }

  /** The list of lost commits needs no pages, so without a base it survives their absence. */
  private void readChanges(
      List<TransactionOutcome> lost, Set<Integer> committedOnBoth, LostChanges changes) {
    try (TransactionReader reader = openReader(lost)) {
      reader.readTransactions(
          oldWal,
          outcome -> !committedOnBoth.contains(outcome.xid()),
          transaction -> changes.addTransaction(transaction, reader.hasRemovedRows()));
    } catch (InputException e) {
      if (request.baseSelector != null) {
        throw e;
      }
      changes.setFailure(e);
    }
  }

  /** Does the work of {@link #readChanges} too. */
  private DivergenceResult.Script writeScript(
      Path file,
      List<TransactionOutcome> lost,
      List<PreparedTransaction> prepared,
      Set<Integer> committedOnBoth,
      LostChanges changes) {
    // The new primary already has the rows of a transaction that is still prepared there.
    var xidsWithRows = new HashSet<>(committedOnBoth);
    for (PreparedTransaction transaction : prepared) {
      if (transaction.mayBePrepared()) {
        xidsWithRows.add((int) transaction.xid());
      }
    }
    try (var script = new MergeScript(request.zone);
        TransactionReader reader = lost.isEmpty() ? null : openReader(lost)) {
      if (reader != null) {
        reader.readTransactions(
            oldWal,
            outcome -> !committedOnBoth.contains(outcome.xid()),
            transaction -> {
              changes.addTransaction(transaction, reader.hasRemovedRows());
              script.inspectTransaction(transaction);
            });
        script.markConflicts(
            reader,
            successor.hasWalFromFork()
                ? new SplicedWal(oldWal, request.newPrimary.wal, forkLsn)
                : null,
            committedOnBoth);
        reader.readTransactions(
            oldWal,
            outcome -> !xidsWithRows.contains(outcome.xid()),
            transaction ->
                script.addTransaction(
                    transaction,
                    changes.findDatabase(transaction.outcome().xid()),
                    changes.listCatalogChanges(transaction.outcome().xid())));
      }
      return script.writeFile(file, prepared);
    }
  }

  private List<LostTransaction> describeLost(
      List<TransactionOutcome> outcomes, List<PreparedTransaction> prepared, LostChanges changes) {
    var gidsByXid = new HashMap<Integer, @Nullable String>();
    prepared.forEach(transaction -> gidsByXid.put((int) transaction.xid(), transaction.gid()));
    var lost = new ArrayList<LostTransaction>();
    for (TransactionOutcome outcome : outcomes) {
      lost.add(changes.describeTransaction(outcome, gidsByXid.get(outcome.xid()), request.zone));
    }
    return lost;
  }

  /**
   * Lists those that the new primary has not finished alike, and adds the other commits to a set.
   */
  private List<PreparedTransaction> comparePrepared(
      List<PreparedEnd> ends, Set<Integer> committedOnBoth) {
    var xids = new HashSet<Integer>();
    ends.forEach(end -> xids.add(end.xid()));
    Map<Integer, Outcome> newOutcomes = successor.readOutcomes(xids);
    var differing = new ArrayList<PreparedTransaction>();
    for (PreparedEnd end : ends) {
      Outcome oldOutcome = end.isCommitted() ? Outcome.COMMITTED : Outcome.ABORTED;
      Outcome newOutcome = Objects.requireNonNull(newOutcomes.get(end.xid()));
      if (oldOutcome != newOutcome) {
        String gid = successor.findGid(end.xid());
        differing.add(
            new PreparedTransaction(
                Integer.toUnsignedLong(end.xid()),
                gid != null ? gid : sharedWal.findGid(end.xid()),
                oldOutcome,
                new TimeValue(end.timestamp(), request.zone),
                newOutcome));
      } else if (end.isCommitted()) {
        committedOnBoth.add(end.xid());
      }
    }
    return differing;
  }

  private DivergenceResult.Rewind describeRewind() {
    FoundCheckpoint checkpoint = sharedWal.findLastCheckpoint();
    return new DivergenceResult.Rewind(
        checkpoint == null ? null : new LsnValue(checkpoint.lsn()),
        checkpoint != null,
        control == null ? null : control.isHintBitLoggingNeeded());
  }

  /** Starts, if it can, before the oldest of {@code outcomes} wrote its first record. */
  private TransactionReader openReader(List<TransactionOutcome> outcomes) {
    int oldestXid = outcomes.getFirst().xid();
    for (TransactionOutcome outcome : outcomes) {
      oldestXid = Xids.getOlder(oldestXid, outcome.xid());
    }
    if (request.baseSelector != null) {
      return new TransactionReader(request.baseSelector.apply(forkLsn), forkLsn, request.zone);
    }
    if (control == null) {
      throw new InputException(
          request.oldPrimary.location
              + " has no data files: give the old primary's data directory, or a backup from"
              + " before the fork with --base");
    }
    Checkpoint checkpoint = sharedWal.findCheckpointBefore(oldestXid);
    if (checkpoint == null) {
      throw new InputException(
          oldWal.name()
              + " does not reach back to the checkpoint before the fork: copy the archived"
              + " segments into it, or give the archive and a backup with --base");
    }
    return new TransactionReader(
        RewoundCluster.create(request.oldPrimary.location, oldWal, checkpoint),
        forkLsn,
        request.zone);
  }
}
