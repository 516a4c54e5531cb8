package walsim.sql.executor;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.Transaction;
import walsim.engine.catalog.Column;
import walsim.engine.error.SqlException;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.logical.publish.Publisher;
import walsim.logical.subscribe.ColumnEvaluator;
import walsim.logical.subscribe.ReplicationLauncher;
import walsim.primary.Primary;
import walsim.primary.WriteStatements;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.TypeModifiers;

/** Evaluates column values for replication workers as an INSERT does. */
public record SqlColumnEvaluator(SqlExtension extension) implements ColumnEvaluator {
  /** A worker has its {@link WriteStatements}, and no other access to its node. */
  private static final class WorkerServices implements NodeServices {
    @Override
    public @Nullable Primary getPrimary() {
      throw createError();
    }

    @Override
    public Publisher getPublisher() {
      throw createError();
    }

    @Override
    public ReplicationLauncher getReplicationLauncher() {
      throw createError();
    }

    private static SqlException createError() {
      return createUnsupportedError("administration functions in a subscriber's column default");
    }
  }

  @Override
  public Datum parseValue(Column column, String text) {
    Datum value = column.type().parseText(text, TextFormat.DEFAULT);
    return TypeModifiers.applyForAssignment(value, column.type(), column.typeModifier());
  }

  @Override
  public Supplier<@Nullable Datum> bindDefault(
      WriteStatements statements, Transaction transaction, Column column) {
    var state =
        new SessionState(
            new WorkerServices(), statements.session(), StatementListener.NONE, extension);
    state.writer = statements;
    BoundExpression value =
        new StatementExecution(state, transaction, StatementExecution.NO_PARAMETERS)
            .foldDefault(column);
    return () -> value.evaluate(StatementExecution.NO_PARAMETERS);
  }
}
