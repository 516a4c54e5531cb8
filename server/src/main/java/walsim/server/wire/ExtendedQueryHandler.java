package walsim.server.wire;

import static walsim.server.wire.ProtocolErrors.createViolation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.ErrorField;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.BinaryFormat;
import walsim.engine.type.ClientText;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.executor.Portal;
import walsim.sql.executor.PreparedStatement;
import walsim.sql.executor.StatementExecutor;

/**
 * Handles Parse, Bind, Describe, Execute and Close. Each method reads the fields of the current
 * message and buffers the response. The executor owns the statements and portals.
 */
final class ExtendedQueryHandler {
  private static final int UNKNOWN_TYPE_OID = 705;

  private final StatementExecutor executor;
  private final ResultEncoder results;
  private final MessageReader in;
  private final MessageWriter out;

  /** The keys are weak, because the executor drops portals at the end of their transaction. */
  private final Map<Portal, FormatCodes> binaryPortalFormats = new WeakHashMap<>();

  ExtendedQueryHandler(
      StatementExecutor executor, ResultEncoder results, MessageReader in, MessageWriter out) {
    this.executor = executor;
    this.results = results;
    this.in = in;
    this.out = out;
  }

  void handleParse() {
    String name = in.readString();
    String text = in.readString();
    var declaredTypes = new ArrayList<@Nullable DataType>();
    for (int count = in.readUint16(); count > 0; count--) {
      declaredTypes.add(findParameterType(in.readInt32()));
    }
    in.requireEnd();
    executor.prepare(name, text, declaredTypes);
    out.writeEmptyMessage('1');
  }

  /** Returns null for a type that is to be inferred. */
  private static @Nullable DataType findParameterType(int oid) {
    DataType type = DataTypes.findBuiltIn(oid);
    if (type == null && oid != 0 && oid != UNKNOWN_TYPE_OID) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "a parameter of the type with OID "
              + Integer.toUnsignedString(oid)
              + " is not supported");
    }
    return type;
  }

  void handleBind() {
    String portalName = in.readString();
    String statementName = in.readString();
    PreparedStatement statement = executor.getPreparedStatement(statementName);
    FormatCodes parameterFormats = FormatCodes.read(in);
    int parameterCount = in.readUint16();
    if (!parameterFormats.appliesTo(parameterCount)) {
      throw createViolation(
          "bind message has %d parameter formats but %d parameters"
              .formatted(parameterFormats.getCount(), parameterCount));
    }
    if (parameterCount != statement.parameterTypes().size()) {
      throw createViolation(
          "bind message supplies %d parameters, but prepared statement \"%s\" requires %d"
              .formatted(parameterCount, statementName, statement.parameterTypes().size()));
    }
    @Nullable Datum[] parameters =
        readParameters(statement.parameterTypes(), parameterFormats, portalName);
    FormatCodes resultFormats = FormatCodes.read(in);
    in.requireEnd();
    Portal portal = executor.bind(portalName, statement, parameters);
    List<ColumnDefinition> columns = portal.getColumns();
    if (columns != null && !resultFormats.appliesTo(columns.size())) {
      throw createViolation(
          "bind message has %d result formats but query has %d columns"
              .formatted(resultFormats.getCount(), columns.size()));
    }
    if (resultFormats.hasBinary()) {
      binaryPortalFormats.put(portal, resultFormats);
    }
    out.writeEmptyMessage('2');
  }

  private @Nullable Datum[] readParameters(
      List<DataType> types, FormatCodes formats, String portalName) {
    TextFormat textFormat = executor.getTextFormat();
    @Nullable Datum[] parameters = new Datum[types.size()];
    for (int index = 0; index < parameters.length; index++) {
      int length = in.readInt32();
      if (length == -1) {
        continue;
      }
      Datum input = in.readBytes(length);
      try {
        parameters[index] =
            formats.isBinary(index)
                ? BinaryFormat.receiveParameter(types.get(index), input, textFormat, index + 1)
                : types.get(index).parseText(ClientText.decodeText(input), textFormat);
      } catch (SqlException error) {
        String portal = portalName.isEmpty() ? "unnamed portal" : "portal \"" + portalName + "\"";
        throw error.withField(ErrorField.CONTEXT, portal + " parameter $" + (index + 1));
      }
    }
    return parameters;
  }

  void handleDescribe() {
    int kind = in.readUint8();
    String name = in.readString();
    in.requireEnd();
    switch (kind) {
      case 'S' -> describeStatement(executor.getPreparedStatement(name));
      case 'P' -> {
        Portal portal = executor.getPortal(name);
        BackendMessages.writeRowDescription(portal.getColumns(), getResultFormats(portal), out);
      }
      default -> throw createViolation("invalid DESCRIBE message subtype " + kind);
    }
  }

  private void describeStatement(PreparedStatement statement) {
    out.beginMessage('t').writeInt16(statement.parameterTypes().size());
    for (DataType type : statement.parameterTypes()) {
      out.writeInt32(BackendMessages.getReportedType(type).oid());
    }
    out.endMessage();
    BackendMessages.writeRowDescription(statement.columns(), FormatCodes.TEXT, out);
  }

  void handleExecute() {
    String name = in.readString();
    int maxRowCount = Math.max(0, in.readInt32());
    in.requireEnd();
    Portal portal = executor.getPortal(name);
    if (!executor.executePortal(
        portal, maxRowCount, results.beginPortal(getResultFormats(portal)))) {
      out.writeEmptyMessage('s');
    }
  }

  private FormatCodes getResultFormats(Portal portal) {
    return binaryPortalFormats.isEmpty()
        ? FormatCodes.TEXT
        : binaryPortalFormats.getOrDefault(portal, FormatCodes.TEXT);
  }

  void handleClose() {
    int kind = in.readUint8();
    String name = in.readString();
    in.requireEnd();
    switch (kind) {
      case 'S' -> executor.closePreparedStatement(name);
      case 'P' -> executor.closePortal(name);
      default -> throw createViolation("invalid CLOSE message subtype " + kind);
    }
    out.writeEmptyMessage('3');
  }
}
