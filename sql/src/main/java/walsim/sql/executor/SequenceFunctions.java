package walsim.sql.executor;

import static walsim.engine.type.DataTypes.BOOL;
import static walsim.engine.type.DataTypes.INT8;
import static walsim.sql.executor.BuiltInFunctions.REGCLASS;
import static walsim.sql.executor.BuiltInFunctions.getState;
import static walsim.sql.executor.SessionFunction.ofScalar;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Sequence;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;
import walsim.primary.SequenceCommands;

/** nextval, currval, lastval and setval. */
final class SequenceFunctions {
  private SequenceFunctions() {}

  static List<SessionFunction> listOverloads(String name) {
    return switch (name) {
      case "nextval" ->
          List.of(ofScalar(name, List.of(REGCLASS), INT8, SequenceFunctions::getNextValue));
      case "currval" ->
          List.of(ofScalar(name, List.of(REGCLASS), INT8, SequenceFunctions::getCurrentValue));
      case "lastval" -> List.of(ofScalar(name, List.of(), INT8, SequenceFunctions::getLastValue));
      case "setval" ->
          List.of(
              ofScalar(name, List.of(REGCLASS, INT8), INT8, SequenceFunctions::setValue),
              ofScalar(name, List.of(REGCLASS, INT8, BOOL), INT8, SequenceFunctions::setValue));
      default -> List.of();
    };
  }

  private static @Nullable Sequence findSequence(StatementContext context, int oid) {
    for (Sequence sequence : context.transaction().getCatalogSnapshot().sequences().values()) {
      if (sequence.oid() == oid) {
        return sequence;
      }
    }
    return null;
  }

  private static Sequence openSequence(StatementContext context, Datum relation) {
    Sequence sequence = findSequence(context, relation.getInt32(0));
    if (sequence == null) {
      throw new SqlException(
          SqlState.WRONG_OBJECT_TYPE,
          "\"" + REGCLASS.formatText(relation, context.getTextFormat()) + "\" is not a sequence");
    }
    return context.transaction().openSequence(sequence.name());
  }

  private static Datum getNextValue(StatementContext context, Datum[] arguments) {
    SessionState state = getState(context);
    Sequence sequence = openSequence(context, arguments[0]);
    SequenceCommands commands = state.requireWriter("nextval()").sequenceCommands();
    long value = commands.getNextValue(context.transaction(), sequence);
    state.sequenceValues.put(sequence.oid(), value);
    state.lastSequence = sequence.oid();
    return Datum.ofLong(value, Long.BYTES);
  }

  private static Datum getCurrentValue(StatementContext context, Datum[] arguments) {
    Sequence sequence = openSequence(context, arguments[0]);
    return requireValue(context, sequence, "currval of sequence \"" + sequence.name() + "\"");
  }

  private static Datum getLastValue(StatementContext context, Datum[] arguments) {
    return requireValue(context, findSequence(context, getState(context).lastSequence), "lastval");
  }

  private static Datum requireValue(
      StatementContext context, @Nullable Sequence sequence, String description) {
    Long value = sequence == null ? null : getState(context).sequenceValues.get(sequence.oid());
    if (value == null) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          description + " is not yet defined in this session");
    }
    return Datum.ofLong(value, Long.BYTES);
  }

  private static Datum setValue(StatementContext context, Datum[] arguments) {
    SessionState state = getState(context);
    Sequence sequence = openSequence(context, arguments[0]);
    SequenceCommands commands = state.requireWriter("setval()").sequenceCommands();
    boolean isCalled = arguments.length == 2 || arguments[2].toBoolean();
    commands.setValue(context.transaction(), sequence, arguments[1].toLong(), isCalled);
    if (isCalled) {
      state.sequenceValues.put(sequence.oid(), arguments[1].toLong());
    }
    return arguments[1];
  }
}
