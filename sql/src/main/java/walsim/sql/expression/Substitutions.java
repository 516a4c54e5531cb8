package walsim.sql.expression;

import java.util.List;
import java.util.Map;
import walsim.sql.expression.BoundExpression.Call;
import walsim.sql.expression.BoundExpression.Case;
import walsim.sql.expression.BoundExpression.Coalesce;
import walsim.sql.expression.BoundExpression.Constant;
import walsim.sql.expression.BoundExpression.Junction;
import walsim.sql.expression.BoundExpression.Relabel;
import walsim.sql.expression.BoundExpression.Variable;

/** Replaces subexpressions of an expression that is not folded yet. */
public final class Substitutions {
  private Substitutions() {}

  /** Replaces each outermost subexpression that is a key of {@code replacements}. */
  public static BoundExpression replaceAll(
      BoundExpression expression, Map<BoundExpression, BoundExpression> replacements) {
    if (replacements.isEmpty()) {
      return expression;
    }
    BoundExpression replacement = replacements.get(expression);
    if (replacement != null) {
      return replacement;
    }
    List<BoundExpression> operands =
        expression.operands().stream().map(operand -> replaceAll(operand, replacements)).toList();
    return switch (expression) {
      case Constant _, Variable _, Parameter _, SharedOperand.Reference _ -> expression;
      case Relabel old -> new Relabel(old.type(), old.collation(), operands.getFirst());
      case Call old ->
          new Call(old.name(), old.type(), old.collation(), operands, old.isStrict(), old.body());
      case Junction old -> new Junction(old.isConjunction(), operands);
      case Case old -> new Case(old.type(), old.collation(), operands);
      case Coalesce old -> new Coalesce(old.type(), old.collation(), operands);
      case ContextDependentExpression old ->
          new ContextDependentExpression(
              old.identity(), old.type(), old.collation(), operands, old.resolver());
      case SharedOperand _ -> new SharedOperand(operands.getFirst(), operands.getLast());
      case SessionCall _ -> throw new IllegalArgumentException("expression is already folded");
    };
  }
}
