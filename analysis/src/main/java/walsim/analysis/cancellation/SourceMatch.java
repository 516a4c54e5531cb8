package walsim.analysis.cancellation;

import org.jspecify.annotations.Nullable;
import walsim.analysis.forecast.RelationNames;

/**
 * The consecutive runs of one source that fit a cancellation.
 *
 * @param relation null if the source is about no relation, or its name is not known
 * @param table null if the source is about no relation
 */
record SourceMatch(
    RecordRun first,
    RecordRun last,
    RelationNames.@Nullable Relation relation,
    @Nullable String table) {
  /** Matches with the same subject are one explanation. */
  record Subject(
      int database, @Nullable String table, @Nullable PrimaryOperation lockOperation, int object) {}

  static SourceMatch of(RecordRun first, RecordRun last, RelationNames names) {
    RecordRun.Source source = first.source;
    int database = source.database();
    if (source.kind() == CancellationKind.LOCK) {
      return new SourceMatch(
          first,
          last,
          names.findRelation(database, source.object(), first.lsn),
          names.getTableName(database, source.object(), first.lsn));
    }
    return source.kind() == CancellationKind.TABLESPACE || source.object() == 0
        ? new SourceMatch(first, last, null, null)
        : new SourceMatch(
            first,
            last,
            names.findRelationOfFile(database, source.object(), first.lsn),
            names.getTableNameOfFile(database, source.object(), first.lsn));
  }

  RecordRun.Source getSource() {
    return first.source;
  }

  Subject getSubject() {
    RecordRun.Source source = getSource();
    return new Subject(
        source.database(),
        table,
        source.kind() == CancellationKind.LOCK ? source.operation() : null,
        table == null ? source.object() : 0);
  }

  long countRecords() {
    return last.precedingRecordCount - first.precedingRecordCount + last.recordCount;
  }
}
