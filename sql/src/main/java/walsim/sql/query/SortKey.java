package walsim.sql.query;

import walsim.sql.expression.BoundExpression;

/** A bound item of ORDER BY. */
public record SortKey(BoundExpression expression, boolean isDescending, boolean sortsNullsFirst) {}
