package walsim.sql.executor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static walsim.engine.type.DataTypes.FLOAT8;
import static walsim.engine.type.DataTypes.TIMESTAMPTZ;
import static walsim.sql.executor.SessionFunction.ofScalar;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import walsim.engine.Session;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.sql.expression.DatetimeFunctions;
import walsim.wal.record.XlogRecords;

/** The session functions of the executor itself: time, randomness, sleep and sequences. */
final class BuiltInFunctions {
  static final DataType REGCLASS = requireNonNull(DataTypes.findBuiltIn("regclass"));

  private static final double NANOS_PER_SECOND = 1e9;

  /** About 73 years, so that the deadline of a sleep cannot overflow. */
  private static final long MAX_SLEEP_NANOS = Long.MAX_VALUE / 4;

  private BuiltInFunctions() {}

  /** Creates the functions on demand, because a plan keeps those that it calls. */
  static List<SessionFunction> listOverloads(String name) {
    SessionFunction function =
        switch (name) {
          case "now", "current_timestamp", "transaction_timestamp" ->
              createClock(name, TIMESTAMPTZ, BuiltInFunctions::getTransactionStart);
          case "localtimestamp" ->
              createClock(name, DataTypes.TIMESTAMP, BuiltInFunctions::getTransactionStart);
          case "current_date" ->
              createClock(name, DataTypes.DATE, BuiltInFunctions::getTransactionStart);
          case "statement_timestamp" ->
              createClock(
                  name,
                  TIMESTAMPTZ,
                  session -> requireNonNull(session.backend().activity().status().queryStart()));
          case "clock_timestamp" ->
              ofScalar(
                  name,
                  List.of(),
                  TIMESTAMPTZ,
                  (context, _) -> toTimestamp(context.session().engine().runtime().now()));
          case "random" ->
              ofScalar(
                  name,
                  List.of(),
                  FLOAT8,
                  (context, _) -> Datum.ofDouble(getState(context).getRandom().nextDouble()));
          case "gen_random_uuid" ->
              ofScalar(name, List.of(), DataTypes.UUID, BuiltInFunctions::generateUuid);
          case "pg_sleep" ->
              ofScalar(name, List.of(FLOAT8), SessionFunction.VOID, BuiltInFunctions::sleep);
          case "pg_export_snapshot" ->
              ofScalar(
                  name,
                  List.of(),
                  DataTypes.TEXT,
                  (context, _) -> toText(context.transaction().exportSnapshot()));
          case "regclassin" ->
              ofScalar(name, List.of(DataTypes.TEXT), REGCLASS, BuiltInFunctions::parseRegclass)
                  .toStable();
          case "regclassout" ->
              ofScalar(name, List.of(REGCLASS), DataTypes.TEXT, BuiltInFunctions::formatRegclass)
                  .toStable();
          default -> null;
        };
    return function != null ? List.of(function) : SequenceFunctions.listOverloads(name);
  }

  static SessionState getState(StatementContext context) {
    return ((StatementExecution) context).state();
  }

  private static Instant getTransactionStart(Session session) {
    return requireNonNull(session.backend().activity().transactionStart());
  }

  private static SessionFunction createClock(
      String name, DataType type, Function<Session, Instant> clock) {
    return ofScalar(
            name,
            List.of(),
            type,
            (context, _) ->
                DatetimeFunctions.convertDatetime(
                    toTimestamp(clock.apply(context.session())),
                    TIMESTAMPTZ,
                    type,
                    context.getTextFormat().timeZone()))
        .toStable();
  }

  private static Datum toTimestamp(Instant instant) {
    return Datum.ofLong(XlogRecords.toTimestamp(instant), Long.BYTES);
  }

  /** Returns a UUID of version 4 and of the variant of RFC 4122. */
  private static Datum generateUuid(StatementContext context, Datum[] arguments) {
    RandomGenerator random = getState(context).getRandom();
    long high = (random.nextLong() & ~0xF000L) | 0x4000L;
    long low = random.nextLong() >>> 2 | Long.MIN_VALUE;
    return Datum.of(ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array());
  }

  private static Datum toText(String text) {
    return Datum.of(text.getBytes(UTF_8));
  }

  private static Datum parseRegclass(StatementContext context, Datum[] arguments) {
    return REGCLASS.parseText(new String(arguments[0].toArray(), UTF_8), context.getTextFormat());
  }

  private static Datum formatRegclass(StatementContext context, Datum[] arguments) {
    return toText(REGCLASS.formatText(arguments[0], context.getTextFormat()));
  }

  /** Holds a snapshot during the sleep, so that a recovery conflict can cancel the statement. */
  private static Datum sleep(StatementContext context, Datum[] arguments) {
    ((StatementExecution) context).getSnapshot();
    long nanos = Math.round(arguments[0].toDouble() * NANOS_PER_SECOND);
    context.session().backend().sleep(Math.clamp(nanos, 0, MAX_SLEEP_NANOS));
    return SessionFunction.VOID_VALUE;
  }
}
