package walsim.server.output;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.jr.ob.JSONObjectException;
import tools.jackson.jr.ob.api.ReaderWriterProvider;
import tools.jackson.jr.ob.api.ValueReader;
import tools.jackson.jr.ob.api.ValueWriter;
import tools.jackson.jr.ob.impl.JSONReader;
import tools.jackson.jr.ob.impl.JSONWriter;
import walsim.wal.Lsn;
import walsim.wal.time.TimeValue;

/**
 * Adds to Jackson jr the annotations that results need. A record is written as its components, in
 * declaration order. A component may have {@link JsonIgnore}, {@link JsonUnwrapped}, or {@link
 * JsonInclude} to omit it when null. An enum with a {@link JsonValue} method is written and read as
 * that method's value.
 */
final class RecordCodecs extends ReaderWriterProvider {
  @Override
  public @Nullable ValueWriter findValueWriter(JSONWriter context, Class<?> type) {
    return type.isRecord() || findValueMethod(type) != null ? new Writer(type) : null;
  }

  @Override
  public @Nullable ValueReader findValueReader(JSONReader context, Class<?> type) {
    return type == LsnValue.class || findValueMethod(type) != null ? new Reader(type) : null;
  }

  private static @Nullable Method findValueMethod(Class<?> type) {
    for (Method method : Enum.class.isAssignableFrom(type) ? type.getMethods() : new Method[0]) {
      if (method.isAnnotationPresent(JsonValue.class)) {
        return method;
      }
    }
    return null;
  }

  private static @Nullable Object invoke(Method accessor, Object target) {
    try {
      accessor.setAccessible(true);
      return accessor.invoke(target);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot call " + accessor, e);
    }
  }

  private record Writer(Class<?> valueType) implements ValueWriter {
    @Override
    public void writeValue(JSONWriter context, JsonGenerator generator, Object value) {
      Method valueMethod = findValueMethod(valueType);
      if (valueMethod != null) {
        context.writeValue(invoke(valueMethod, value));
      } else if (value instanceof LsnValue lsn) {
        generator.writeString(lsn.toString());
      } else if (value instanceof TimeValue time) {
        generator.writeString(time.formatIso());
      } else {
        generator.writeStartObject();
        writeComponents(context, generator, value);
        generator.writeEndObject();
      }
    }

    private static void writeComponents(
        JSONWriter context, JsonGenerator generator, Object record) {
      for (RecordComponent component : record.getClass().getRecordComponents()) {
        Method accessor = component.getAccessor();
        Object value = invoke(accessor, record);
        if (accessor.isAnnotationPresent(JsonUnwrapped.class)) {
          if (value != null) {
            writeComponents(context, generator, value);
          }
        } else if (!accessor.isAnnotationPresent(JsonIgnore.class)
            && (value != null || !accessor.isAnnotationPresent(JsonInclude.class))) {
          generator.writeName(component.getName());
          context.writeValue(value);
        }
      }
    }
  }

  private static final class Reader extends ValueReader {
    Reader(Class<?> type) {
      super(type);
    }

    @Override
    public @Nullable Object read(JSONReader context, JsonParser parser) {
      if (parser.currentToken() == JsonToken.VALUE_NULL) {
        return null;
      }
      String text = parser.getString();
      Method valueMethod = findValueMethod(valueType());
      if (valueMethod == null) {
        return new LsnValue(Lsn.parse(text));
      }
      for (Object constant : valueType().getEnumConstants()) {
        if (text.equals(invoke(valueMethod, constant))) {
          return constant;
        }
      }
      throw JSONObjectException.from(parser, "unknown value \"" + text + "\"");
    }
  }
}
