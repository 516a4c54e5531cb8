package walsim.sql.executor;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import walsim.engine.Backend;
import walsim.engine.Session;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.TextFormat;
import walsim.primary.WriteStatements;

/** What the statements of one session share. Only for the session's thread. */
final class SessionState {
  final NodeServices node;
  final Session session;
  final StatementListener listener;
  final SqlExtension extension;

  /** The value of currval for each sequence OID. */
  final Map<Integer, Long> sequenceValues = new HashMap<>();

  /** The OID of the sequence of lastval, or 0. */
  int lastSequence;

  /** The heap files that the current transaction has created, which COPY FREEZE may fill. */
  final Set<Integer> newFiles = new HashSet<>();

  /** A transaction that began during recovery stays read-only after a promotion. */
  boolean beganInRecovery;

  /** Whether the running query string has several statements. */
  boolean hasSeveralStatements;

  /** The format of the latest statement's external catalog, or null if the node has none. */
  @Nullable TextFormat externalFormat;

  /** Null until the session first writes. */
  @Nullable WriteStatements writer;

  private @Nullable RandomGenerator random;

  SessionState(
      NodeServices node, Session session, StatementListener listener, SqlExtension extension) {
    this.node = node;
    this.session = session;
    this.listener = listener;
    this.extension = extension;
  }

  /** Returns the format of the latest statement's results. */
  TextFormat getTextFormat() {
    return externalFormat != null ? externalFormat : extension.getTextFormat(session);
  }

  boolean isInExplicitBlock() {
    return session.isInBlock() && !session.isInImplicitBlock();
  }

  /** The implicit block of the extended protocol does not count. */
  boolean isInTransactionBlock() {
    return hasSeveralStatements || isInExplicitBlock();
  }

  /** Throws SQLSTATE 25P01 outside a transaction block. */
  void requireTransactionBlock(String command) {
    if (!isInTransactionBlock()) {
      throw new SqlException(
          SqlState.NO_ACTIVE_SQL_TRANSACTION, command + " can only be used in transaction blocks");
    }
  }

  /** Throws SQLSTATE 25006 on a standby (PreventCommandDuringRecovery). */
  void requireEndOfRecovery(String command) {
    if (beganInRecovery && node.getPrimary() == null) {
      throw createRecoveryError(command);
    }
  }

  static SqlException createRecoveryError(String command) {
    return new SqlException(
        SqlState.READ_ONLY_SQL_TRANSACTION, "cannot execute " + command + " during recovery");
  }

  boolean isReadOnly() {
    return beganInRecovery || session.settings().isReadOnly();
  }

  /** Returns the write side, or throws if the open transaction is read-only. */
  WriteStatements requireWriter(String command) {
    if (isReadOnly()) {
      throw new SqlException(
          SqlState.READ_ONLY_SQL_TRANSACTION,
          "cannot execute " + command + " in a read-only transaction");
    }
    if (writer == null) {
      writer = requireNonNull(node.getPrimary()).createStatements(session);
    }
    return writer;
  }

  /** Throws SQLSTATE 42501 for a table of the built-in workload. */
  void requireUnreserved(String table) {
    session.engine().catalog().requireUnreserved(table);
  }

  boolean isObserved() {
    return !listener.equals(StatementListener.NONE);
  }

  void sendNotice(String message) {
    session.backend().sendNotice(ServerMessage.ofNotice(message));
  }

  void sendWarning(SqlState state, String message) {
    session.backend().sendNotice(ServerMessage.ofWarning(state, message));
  }

  RandomGenerator getRandom() {
    if (random == null) {
      Backend backend = session.backend();
      String name = "session " + backend.pid() + " " + backend.activity().backendStart();
      random = session.engine().runtime().createRandom(name);
    }
    return random;
  }
}
