package walsim.analysis.index;

/** Ends the check of one B-tree. The message is a predicate of the index's block. */
final class IndexCorruptionException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final IndexProblem.Kind kind;
  final int block;

  IndexCorruptionException(IndexProblem.Kind kind, int block, String message) {
    super(message, null, false, false);
    this.kind = kind;
    this.block = block;
  }
}
