package walsim.server.rewind;

import com.fasterxml.jackson.annotation.JsonValue;
import org.jspecify.annotations.Nullable;
import walsim.engine.ControlFile;
import walsim.server.output.LsnValue;

/**
 * The result of a rewind, and of {@code walsim rewind}.
 *
 * @param forkLsn the end of the WAL that both nodes had; null unless {@code method} is {@link
 *     Method#CHANGED_BLOCKS}
 * @param checkpointLsn the checkpoint from which the node replays
 * @param minRecoveryLsn how far the node must replay before it is consistent
 * @param copiedBytes the bytes of relation files that were copied
 */
public record RewindResult(
    Method method,
    @Nullable LsnValue forkLsn,
    LsnValue checkpointLsn,
    LsnValue minRecoveryLsn,
    long copiedBytes) {
  /** How the target's files were changed. */
  public enum Method {
    /** The target had not diverged. */
    NONE("none"),
    CHANGED_BLOCKS("changed-blocks"),
    /** An earlier rewind was interrupted, so every file was copied. */
    ALL_FILES("all-files");

    private final String label;

    Method(String label) {
      this.label = label;
    }

    @JsonValue
    public String label() {
      return label;
    }
  }

  static RewindResult of(
      Method method, @Nullable LsnValue forkLsn, ControlFile control, long copiedBytes) {
    return new RewindResult(
        method,
        forkLsn,
        new LsnValue(control.checkpointLsn()),
        new LsnValue(control.minRecoveryLsn()),
        copiedBytes);
  }
}
