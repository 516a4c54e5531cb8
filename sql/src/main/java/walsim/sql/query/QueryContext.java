package walsim.sql.query;

import walsim.sql.QualifiedName;
import walsim.sql.expression.EvaluationContext;

/** One execution of a bound query. */
public interface QueryContext extends EvaluationContext {
  /** Returns a table with the columns that it had when the query was bound. */
  QueryTable openTable(QualifiedName name, boolean only);

  WorkMemory getWorkMemory();
}
