package walsim.sql.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;

/** A call that accesses the session, and is repeated for each row. */
record SessionCall(Call call) implements BoundExpression {
  @Override
  public DataType type() {
    return call.type();
  }

  @Override
  public @Nullable Collation collation() {
    return call.collation();
  }

  @Override
  public List<BoundExpression> operands() {
    return call.operands();
  }

  @Override
  public boolean isVolatile() {
    return true;
  }

  @Override
  public @Nullable Datum evaluate(@Nullable Datum[] row) {
    return call.evaluate(row);
  }
}
