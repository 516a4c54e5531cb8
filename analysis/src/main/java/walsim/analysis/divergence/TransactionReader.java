package walsim.analysis.divergence;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangeCollector;
import walsim.analysis.changes.ChangeSelection;
import walsim.analysis.changes.DecodedTransaction;
import walsim.analysis.changes.TransactionOutcome;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.ReplayObserver;
import walsim.analysis.replay.RewoundCluster;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.range.RecoveryTarget;

/** Decodes transactions after the fork, on either timeline, from one state before the fork. */
final class TransactionReader implements AutoCloseable {
  private final Function<ReadableWal, RecordedCluster> opener;
  private final @Nullable RewoundCluster rewound;
  private final long forkLsn;
  private final ZoneId zone;

  /** Starts from a base backup. */
  TransactionReader(Path base, long forkLsn, ZoneId zone) {
    this.opener = wal -> RecordedCluster.open(wal, base);
    this.rewound = null;
    this.forkLsn = forkLsn;
    this.zone = zone;
  }

  /** Starts from the old primary's own files, which {@link #close} closes. */
  TransactionReader(RewoundCluster rewound, long forkLsn, ZoneId zone) {
    this.opener = rewound::open;
    this.rewound = rewound;
    this.forkLsn = forkLsn;
    this.zone = zone;
  }

  /** Whether it has the rows of the tables that were truncated or dropped. */
  boolean hasRemovedRows() {
    return rewound == null;
  }

  /** Passes on the selected commits in their order, and then the selected prepared transactions. */
  void readTransactions(
      ReadableWal wal,
      Predicate<TransactionOutcome> isSelected,
      Consumer<DecodedTransaction> consumer) {
    var selection =
        new ChangeSelection(
            null, List.of(), outcome -> outcome.lsn() >= forkLsn && isSelected.test(outcome), zone);
    try (RecordedCluster cluster = opener.apply(wal);
        var collector = new ChangeCollector(cluster, selection, consumer)) {
      cluster.restrictRedo(_ -> true, false);
      cluster.addObserver(collector);
      cluster.addObserver(
          new ReplayObserver() {
            @Override
            public void onConsistencyReached(long lsn) {
              if (rewound == null && lsn > forkLsn) {
                throw new InputException(
                    "%s is consistent only at %s, after the fork at %s: use an older base"
                        .formatted(
                            cluster.start().dataDirectoryName(),
                            Lsn.format(lsn),
                            Lsn.format(forkLsn)));
              }
            }
          });
      cluster.replay(RecoveryTarget.END_OF_WAL);
      collector.emitPreparedTransactions();
    }
  }

  @Override
  public void close() {
    if (rewound != null) {
      rewound.close();
    }
  }
}
