package walsim.server.wire;

import java.util.EnumMap;
import java.util.Map;
import walsim.engine.Session;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.settings.Setting;
import walsim.sql.executor.StatementExecutor;

/** Serves the messages of a connection whose session is open (PostgresMain). */
final class QueryLoop {
  private final Session session;
  private final StatementExecutor executor;
  private final MessageReader in;
  private final MessageWriter out;
  private final ResultEncoder results;
  private final ExtendedQueryHandler extendedQueries;
  private final Map<Setting, String> reportedValues = new EnumMap<>(Setting.class);
  private long reportedChangeCount = -1;

  /** Set by an error in the extended protocol. */
  private boolean isSkippingUntilSync;

  QueryLoop(Session session, StatementExecutor executor, MessageReader in, MessageWriter out) {
    this.session = session;
    this.executor = executor;
    this.in = in;
    this.out = out;
    this.results = new ResultEncoder(executor, in, out);
    this.extendedQueries = new ExtendedQueryHandler(executor, results, in, out);
    session.backend().setNoticeListener(notice -> BackendMessages.writeNotice(notice, out));
  }

  /** Returns at the client's Terminate message. Every other end is a fatal {@link SqlException}. */
  void serveMessages() {
    sendReadyForQuery();
    for (FrontendMessage type = in.readMessage();
        type != FrontendMessage.TERMINATE;
        type = in.readMessage()) {
      if (type == FrontendMessage.SYNC || !isSkippingUntilSync) {
        serveMessage(type);
      }
    }
  }

  private void serveMessage(FrontendMessage type) {
    boolean endsCycle =
        type == FrontendMessage.QUERY
            || type == FrontendMessage.SYNC
            || type == FrontendMessage.FUNCTION_CALL;
    boolean hasFailed = false;
    try {
      dispatchMessage(type);
    } catch (SqlException error) {
      if (error.isFatal()) {
        throw error;
      }
      executor.abortTransaction(error);
      BackendMessages.writeError(error, false, out);
      hasFailed = true;
    }
    isSkippingUntilSync = hasFailed && !endsCycle;
    if (endsCycle) {
      sendReadyForQuery();
    } else if (hasFailed || out.isFull()) {
      out.flush();
    }
  }

  private void dispatchMessage(FrontendMessage type) {
    switch (type) {
      case QUERY -> {
        String text = in.readString();
        in.requireEnd();
        executor.executeQuery(text, results.beginSimpleQuery());
      }
      case PARSE -> extendedQueries.handleParse();
      case BIND -> extendedQueries.handleBind();
      case DESCRIBE -> extendedQueries.handleDescribe();
      case EXECUTE -> extendedQueries.handleExecute();
      case CLOSE -> extendedQueries.handleClose();
      case FLUSH -> {
        in.requireEnd();
        out.flush();
      }
      case SYNC -> {
        in.requireEnd();
        executor.sync();
      }
      case FUNCTION_CALL ->
          throw new SqlException(
              SqlState.FEATURE_NOT_SUPPORTED, "fast-path function calls are not supported");
      // A client continues to send the data of a COPY until it has read that COPY's error.
      case COPY_DATA, COPY_DONE, COPY_FAIL -> {}
      case SASL_RESPONSE, TERMINATE ->
          throw ProtocolErrors.createFatalViolation("invalid frontend message type " + type.code());
    }
  }

  private void sendReadyForQuery() {
    reportChangedSettings();
    char status = session.hasFailed() ? 'E' : session.isInBlock() ? 'T' : 'I';
    out.beginMessage('Z').writeUint8(status).endMessage();
    out.flush();
  }

  /** Writes a ParameterStatus for each reported setting whose value the client does not have. */
  void reportChangedSettings() {
    long changeCount = session.settings().getChangeCount();
    if (changeCount == reportedChangeCount) {
      return;
    }
    reportedChangeCount = changeCount;
    for (Setting setting : Setting.REPORTED) {
      String value = session.settings().getText(setting);
      if (!value.equals(reportedValues.put(setting, value))) {
        out.beginMessage('S').writeString(setting.label()).writeString(value).endMessage();
      }
    }
  }
}
