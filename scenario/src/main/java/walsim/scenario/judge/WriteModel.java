package walsim.scenario.judge;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import walsim.check.RowValues;
import walsim.check.ScanCheck;
import walsim.check.Violations;
import walsim.sql.expression.BoundExpression;
import walsim.sql.query.BoundChange;

/** Lists the effects that one write can have had, given its command tag. */
final class WriteModel {
  final TableWrite write;
  private final TableAccess access;
  private final SnapshotModel model;
  private final ModelEvaluator evaluator;

  /** Null unless it is an UPDATE or a DELETE. */
  private final BoundChange.@Nullable Modify modification;

  /** A truncation removes the latest rows, whatever the snapshot of its transaction. */
  private final ObservedSnapshot snapshot;

  private final SnapshotModel.Bounds bounds;

  /** {@code write} must not be an INSERT. */
  WriteModel(TableWrite write, SnapshotModel model) {
    this.write = write;
    this.access = write.access;
    this.model = model;
    evaluator = new ModelEvaluator(access.table(), access.statement());
    modification = write.isTruncation() ? null : evaluator.bindModification();
    snapshot =
        write.isTruncation()
            ? new ObservedSnapshot(
                access.statement().node(),
                access.statement().time(),
                ObservedSnapshot.Scope.STATEMENT)
            : access.snapshot();
    bounds = model.computeBounds(snapshot, List.of(access.table()), access.transaction());
  }

  /** Returns the effect of {@code insert}, which depends on no snapshot. */
  static List<RowVersion> computeInsertion(TableWrite insert) {
    var versions = new ArrayList<RowVersion>();
    for (RowValues row :
        new ModelEvaluator(insert.getTable(), insert.getStatement()).listInsertedRows()) {
      versions.add(new RowVersion(((long) insert.index << 32) + versions.size(), 0, null, row));
    }
    if (!hasRowCount(insert, versions)) {
      throw new UnmodelledSqlException(insert.getTable());
    }
    return versions;
  }

  private static boolean hasRowCount(TableWrite write, List<RowVersion> effect) {
    return write.isTruncation()
        || !write.getStatement().hasSucceeded()
        || write.getStatement().getRowCount() == effect.size();
  }

  /** Lists the effects if the write came after those that {@code explanation} has. */
  List<List<RowVersion>> listEffects(WriteHypothesis hypothesis) {
    var effects = new LinkedHashSet<List<RowVersion>>();
    List<BitSet> sets = listVisibleSets(hypothesis);
    for (BitSet visible : sets) {
      for (SortedMap<Long, RowVersion> seen :
          model.listContents(access, access.table(), visible, hypothesis)) {
        List<RowVersion> targets = seen.values().stream().filter(this::isTarget).toList();
        effects.add(computeEffect(targets, seen));
        if (modification != null && snapshot.scope != ObservedSnapshot.Scope.TRANSACTION) {
          addRecheckedEffects(targets, visible, sets, hypothesis, effects);
        }
      }
    }
    effects.removeIf(effect -> !hasRowCount(write, effect));
    if (!access.statement().hasSucceeded()) {
      effects.add(List.of());
    }
    return List.copyOf(effects);
  }

  private List<BitSet> listVisibleSets(WriteHypothesis hypothesis) {
    return model.listVisibleSets(model.addSeenCommits(bounds, snapshot, hypothesis)).stream()
        .filter(set -> hypothesis.hasEffects(model.listWrites(set, access.table())))
        .toList();
  }

  /** Under READ COMMITTED, a write applies to the versions that concurrent commits have left. */
  private void addRecheckedEffects(
      List<RowVersion> targets,
      BitSet visible,
      List<BitSet> sets,
      WriteHypothesis hypothesis,
      Set<List<RowVersion>> effects) {
    BitSet allowed = model.selectCommits(commit -> !commit.event().time().precedes(snapshot.time));
    allowed.or(visible);
    for (BitSet later : sets) {
      if (!later.equals(visible)
          && SnapshotModel.containsAll(later, visible)
          && SnapshotModel.containsAll(allowed, later)) {
        for (SortedMap<Long, RowVersion> latest :
            model.listContents(access, access.table(), later, hypothesis)) {
          effects.add(computeEffect(targets, latest));
        }
      }
    }
  }

  private boolean isTarget(RowVersion row) {
    return modification == null
        || evaluator.isTrueFor(modification.where(), requireNonNull(row.newValues()));
  }

  private List<RowVersion> computeEffect(List<RowVersion> targets, Map<Long, RowVersion> latest) {
    List<BoundExpression> newValues = modification == null ? null : modification.newValues();
    var effect = new ArrayList<RowVersion>();
    for (RowVersion target : targets) {
      RowVersion row = latest.get(target.rowId());
      if (row != null && isTarget(row)) {
        effect.add(
            row.createSuccessor(
                newValues == null
                    ? null
                    : evaluator.computeRow(newValues, requireNonNull(row.newValues()).values())));
      }
    }
    return effect;
  }

  /** {@link #listEffects} must be empty for {@code explanation}. */
  Violations.Violation describeViolation() {
    return new Violations.Violation(
        ScanCheck.NAME,
        "%s returned %s, which no snapshot of the committed transactions explains"
            .formatted(
                access.statement().describe(), requireNonNull(access.statement().result()).tag()));
  }
}
