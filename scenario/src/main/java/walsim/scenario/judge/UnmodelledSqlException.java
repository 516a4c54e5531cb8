package walsim.scenario.judge;

/** Thrown if the model cannot compute a statement's result, so that no check may depend on it. */
final class UnmodelledSqlException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final transient ModelTable table;

  UnmodelledSqlException(ModelTable table) {
    super("a statement on table " + table.name + " is outside the model", null, false, false);
    this.table = table;
  }
}
