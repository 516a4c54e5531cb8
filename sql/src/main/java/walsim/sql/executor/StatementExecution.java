package walsim.sql.executor;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.engine.Cursor;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.Column;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.engine.xact.Snapshot;
import walsim.sql.QualifiedName;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.ParameterTypes;
import walsim.sql.expression.ValueSizes;
import walsim.sql.query.QueryCatalog;
import walsim.sql.query.QueryContext;
import walsim.sql.query.QueryTable;
import walsim.sql.query.Sorter;
import walsim.sql.query.StatementBinder;
import walsim.sql.query.WorkMemory;

/**
 * One execution of a statement: its parameters, its snapshot and its open scans. It is used only
 * with the session lock held, and may last for several engine calls of one transaction.
 */
final class StatementExecution implements StatementContext, QueryContext {
  static final Datum[] NO_PARAMETERS = new Datum[0];

  private final SessionState state;
  private final Transaction transaction;
  private final @Nullable Datum[] parameters;
  private final TextFormat format;
  private final StatementCatalog catalog;
  private final List<Cursor> cursors = new ArrayList<>(1);
  private @Nullable Snapshot snapshot;
  private long constantBytes;
  private long workBytes;

  /** The number of result rows that the client still expects from its current fetch. */
  long rowDemand = Long.MAX_VALUE;

  /** Whether a table whose primary key is {@code id} is always read through that key. */
  boolean prefersIdKey;

  StatementExecution(SessionState state, Transaction transaction, @Nullable Datum[] parameters) {
    this.state = state;
    this.transaction = transaction;
    this.parameters = parameters;
    TextFormat sessionFormat = state.extension.getTextFormat(state.session);
    QueryCatalog external = state.node.openExternalCatalog(transaction, sessionFormat);
    state.externalFormat = external == null ? null : external.getTextFormat();
    this.format = Objects.requireNonNullElse(state.externalFormat, sessionFormat);
    this.catalog = new StatementCatalog(this, external);
  }

  SessionState state() {
    return state;
  }

  StatementCatalog catalog() {
    return catalog;
  }

  /** Returns a binder for expressions that have no parameters. */
  StatementBinder createBinder() {
    return new StatementBinder(catalog, ParameterTypes.createEmpty());
  }

  BoundExpression foldDefault(Column column) {
    return createBinder()
        .bindDefault(column.defaultExpression(), StatementCatalog.describeColumn(column))
        .foldConstants(this);
  }

  /** Takes the statement's snapshot at the first call, which follows its table locks. */
  Snapshot getSnapshot() {
    if (snapshot == null) {
      snapshot = transaction.getSnapshot();
    }
    return snapshot;
  }

  /** Keeps {@code cursor} open, and so its snapshot registered, until {@link #closeCursors}. */
  void registerCursor(Cursor cursor) {
    cursors.add(cursor);
  }

  void closeCursors() {
    cursors.forEach(Cursor::close);
    cursors.clear();
  }

  @Override
  public NodeServices node() {
    return state.node;
  }

  @Override
  public Session session() {
    return state.session;
  }

  @Override
  public Transaction transaction() {
    return transaction;
  }

  @Override
  public StatementListener listener() {
    return state.listener;
  }

  @Override
  public TextFormat getTextFormat() {
    return format;
  }

  @Override
  public boolean isInTransactionBlock() {
    return state.isInTransactionBlock();
  }

  @Override
  public @Nullable Datum getParameter(int index) {
    return parameters[index];
  }

  @Override
  public void countConstant(@Nullable Datum value) {
    constantBytes = ValueSizes.addSize(constantBytes + Sorter.VALUE_OVERHEAD, value);
  }

  @Override
  public void checkInterrupts() {
    transaction.backend().checkInterrupts();
  }

  @Override
  public QueryTable openTable(QualifiedName name, boolean only) {
    return catalog.openTable(name, only);
  }

  @Override
  public WorkMemory getWorkMemory() {
    return WorkMemory.DEFAULT.withUsageListener(byteCount -> workBytes += byteCount);
  }

  /** Returns the estimated heap size of its constants, sorts and groups. */
  long getRetainedBytes() {
    return constantBytes + workBytes;
  }
}
