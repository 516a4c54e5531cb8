package walsim.server.wire;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.ErrorField;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.Severity;
import walsim.engine.error.SqlException;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.sql.ColumnDefinition;
import walsim.sql.executor.SessionFunction;

/** Encodes the server's messages that have several senders. */
final class BackendMessages {
  private BackendMessages() {}

  /** Writes an ErrorResponse. With {@code isFatal}, the connection closes after it. */
  static void writeError(SqlException error, boolean isFatal, MessageWriter out) {
    var message =
        new ServerMessage(
            isFatal ? Severity.FATAL : Severity.ERROR,
            error.state(),
            String.valueOf(error.getMessage()),
            error.detail(),
            "");
    writeFields(message, error.fields(), out.beginMessage('E'));
  }

  static void writeNotice(ServerMessage notice, MessageWriter out) {
    writeFields(notice, Map.of(ErrorField.HINT, notice.hint()), out.beginMessage('N'));
  }

  private static void writeFields(
      ServerMessage message, Map<ErrorField, String> fields, MessageWriter out) {
    writeField('S', message.severity().label(), out);
    writeField('V', message.severity().label(), out);
    writeField('C', message.state().code(), out);
    writeField('M', message.message(), out);
    writeField('D', message.detail(), out);
    fields.forEach((field, value) -> writeField(field.code(), value, out));
    out.writeUint8(0).endMessage();
  }

  private static void writeField(char code, String value, MessageWriter out) {
    if (!value.isEmpty()) {
      out.writeUint8(code).writeString(value);
    }
  }

  /** Writes a RowDescription, or NoData if {@code columns} is null. */
  static void writeRowDescription(
      @Nullable List<ColumnDefinition> columns, FormatCodes formats, MessageWriter out) {
    if (columns == null) {
      out.writeEmptyMessage('n');
      return;
    }
    out.beginMessage('T').writeInt16(columns.size());
    for (int index = 0; index < columns.size(); index++) {
      ColumnDefinition column = columns.get(index);
      DataType type = getReportedType(column.type());
      // A zero table OID and column number mean that the column's origin is not reported.
      out.writeString(column.name()).writeInt32(0).writeInt16(0);
      out.writeInt32(type.oid()).writeInt16(type.layout().length());
      out.writeInt32(column.typeModifier()).writeInt16(formats.isBinary(index) ? 1 : 0);
    }
    out.endMessage();
  }

  /** A domain is reported as its base type. An array type that has no OID is reported as text. */
  static DataType getReportedType(DataType type) {
    DataType reported = type.equals(SessionFunction.VOID) ? type : type.getBaseType();
    return reported.oid() == 0 ? DataTypes.TEXT : reported;
  }
}
