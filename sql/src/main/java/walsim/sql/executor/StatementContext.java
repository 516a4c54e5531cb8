package walsim.sql.executor;

import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.type.TextFormat;

/** The running statement, as functions, views and utility statements see it. Session lock held. */
public interface StatementContext {
  NodeServices node();

  Session session();

  Transaction transaction();

  StatementListener listener();

  TextFormat getTextFormat();

  /** Whether the statement is in a block from BEGIN, or in a string of several statements. */
  boolean isInTransactionBlock();
}
