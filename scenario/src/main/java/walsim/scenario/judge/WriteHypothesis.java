package walsim.scenario.judge;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A hypothesis on which rows the writes of a history have changed. It may lack some writes. */
final class WriteHypothesis {
  /** By the index of the write; null where the hypothesis has none. */
  final List<@Nullable List<RowVersion>> effects;

  /** For each snapshot, the commits that it must have seen if this hypothesis is true. */
  final Map<ObservedSnapshot, BitSet> seenCommits;

  /** The indexes of the observations that it explains. */
  final BitSet explained;

  WriteHypothesis(int writeCount) {
    effects = new ArrayList<>(Collections.nCopies(writeCount, null));
    seenCommits = new LinkedHashMap<>();
    explained = new BitSet();
  }

  /** Copies {@code base}, and adds the effect of {@code write}. */
  WriteHypothesis(WriteHypothesis base, TableWrite write, List<RowVersion> effect) {
    effects = new ArrayList<>(base.effects);
    effects.set(write.index, effect);
    seenCommits = new LinkedHashMap<>(base.seenCommits);
    explained = (BitSet) base.explained.clone();
  }

  boolean hasEffects(List<TableWrite> writes) {
    for (TableWrite write : writes) {
      if (effects.get(write.index) == null) {
        return false;
      }
    }
    return true;
  }

  List<RowVersion> getEffect(TableWrite write) {
    return requireNonNull(effects.get(write.index));
  }
}
