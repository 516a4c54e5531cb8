package walsim.logical.subscribe;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.catalog.Subscription;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Settings;
import walsim.engine.settings.Variant;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.protocol.MessageReader;
import walsim.logical.protocol.MessageWriter;

/**
 * The alternative to the pending two-phase state, used only by the spool variants. Two-phase is
 * enabled from the start. A prepare that arrives during an initial table sync cannot be applied to
 * a table that is not ready, so it is written to a file, and applied as a plain transaction at its
 * commit.
 */
final class PrepareSpool {
  private final Engine engine;
  private final Subscription subscription;
  private final Applier applier;

  /** The start LSN of each spooled PREPARE record, by remote xid. */
  private final Map<Integer, Long> unacknowledged = new HashMap<>();

  private @Nullable MessageWriter changes;

  PrepareSpool(Engine engine, Subscription subscription, Applier applier) {
    this.engine = engine;
    this.subscription = subscription;
    this.applier = applier;
  }

  static boolean isUsed(Settings settings, Subscription subscription) {
    return subscription.twoPhase() != Subscription.TwoPhase.DISABLED
        && (settings.has(Variant.TWO_PHASE_SPOOL_FILE)
            || settings.has(Variant.TWO_PHASE_SPOOL_EARLY_ACK));
  }

  /**
   * Returns false if the caller must apply {@code message} normally, which is always so for a
   * relation message.
   */
  boolean interceptMessage(LogicalMessage message, boolean allReady) {
    if (message instanceof LogicalMessage.Prepared step) {
      return switch (step.step()) {
        case BEGIN_PREPARE -> {
          deleteSpoolFile(step.xid());
          changes = allReady ? null : new MessageWriter();
          yield !allReady;
        }
        case PREPARE -> spoolPrepare(step);
        case COMMIT_PREPARED -> applySpooledCommit(step);
      };
    }
    if (message instanceof LogicalMessage.RollbackPrepared rollback) {
      deleteSpoolFile(rollback.xid());
    } else if (changes != null && !(message instanceof LogicalMessage.Relation)) {
      changes.write(message);
      return true;
    }
    return false;
  }

  private boolean spoolPrepare(LogicalMessage.Prepared prepare) {
    if (changes == null) {
      return false;
    }
    engine.disk().replace(getSpoolFilePath(prepare.xid()), changes.getBuffer().toArray());
    changes = null;
    engine.runtime().reachInjectionPoint(InjectionPoint.APPLY_SPOOLS_PREPARE);
    if (engine.settings().has(Variant.TWO_PHASE_SPOOL_FILE)) {
      unacknowledged.put(prepare.xid(), prepare.lsn());
    }
    applier.apply(new LogicalMessage.Keepalive(prepare.endLsn()));
    return true;
  }

  private boolean applySpooledCommit(LogicalMessage.Prepared commit) {
    if (engine.disk().size(getSpoolFilePath(commit.xid())) < 0) {
      return false;
    }
    applier.apply(new LogicalMessage.Begin(commit.lsn(), commit.time(), commit.xid()));
    MessageReader.read(engine.disk().readAll(getSpoolFilePath(commit.xid())))
        .forEach(applier::apply);
    applier.apply(new LogicalMessage.Commit(commit.lsn(), commit.endLsn(), commit.time()));
    deleteSpoolFile(commit.xid());
    return true;
  }

  private void deleteSpoolFile(int xid) {
    unacknowledged.remove(xid);
    engine.disk().delete(getSpoolFilePath(xid));
  }

  /** Returns the highest LSN up to {@code position} that may be confirmed. */
  long limitConfirmableLsn(long position) {
    return unacknowledged.values().stream().reduce(position, Math::min);
  }

  private String getSpoolFilePath(int xid) {
    return "pg_logical/spool/" + subscription.formatGid(xid);
  }
}
