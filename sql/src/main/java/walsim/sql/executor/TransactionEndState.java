package walsim.sql.executor;

/** The state in which a statement leaves the transaction that it ends. */
public enum TransactionEndState {
  COMMITTED,
  ROLLED_BACK,
  PREPARED
}
