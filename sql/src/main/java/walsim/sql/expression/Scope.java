package walsim.sql.expression;

import java.util.List;
import walsim.sql.SelectStatement;
import walsim.sql.expression.BoundExpression.Variable;

/** The columns and aggregates that the expressions of one clause may use. */
public interface Scope {
  /** Returns the column, or throws PostgreSQL's error if the clause has none of this name. */
  Variable resolveColumn(List<String> qualifier, String name);

  /** Returns the variable that has the result, or throws if the clause allows no aggregates. */
  Variable addAggregate(Aggregate aggregate);

  /** Returns the scope of an aggregate's argument and filter. */
  Scope getArgumentScope();

  /** Returns the variable that has each row's value, or throws if the clause allows no sets. */
  Variable addSetFunction(BoundFunction call);

  /** Binds a subquery, which must not refer to the columns of this scope. */
  BoundSubquery bindSubquery(SelectStatement query);
}
