package walsim.server.status;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.replication.LogicalSlot;
import walsim.server.output.LsnValue;

/** A logical replication slot. {@code twoPhaseAt} is null unless it decodes prepares. */
public record SlotStatus(
    String name,
    LsnValue restartLsn,
    LsnValue confirmedLsn,
    long catalogXmin,
    @JsonInclude(NON_NULL) @Nullable LsnValue twoPhaseAt) {
  static List<SlotStatus> listLogicalSlots(Engine engine) {
    return engine.slots().list().stream()
        .flatMap(state ->
            state.slot() instanceof LogicalSlot slot ? Stream.of(of(slot)) : Stream.empty())
        .toList();
  }

  private static SlotStatus of(LogicalSlot slot) {
    return new SlotStatus(
        slot.name(),
        new LsnValue(slot.restart().lsn()),
        new LsnValue(slot.confirmedLsn()),
        Integer.toUnsignedLong(slot.restart().catalogXmin()),
        slot.isTwoPhase() ? new LsnValue(slot.twoPhaseAt()) : null);
  }
}
