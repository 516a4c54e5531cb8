package walsim.server.output;

import java.nio.file.Path;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;
import tools.jackson.jr.ob.JacksonJrExtension;
import tools.jackson.jr.ob.api.ExtensionContext;
import walsim.wal.InputException;

/**
 * Serializes result records with Jackson jr, which starts much faster than Jackson's databind.
 * {@link RecordCodecs} has the supported annotations.
 */
public final class Json {
  private static final JSON MAPPER =
      JSON.builder()
          .enable(JSON.Feature.PRETTY_PRINT_OUTPUT, JSON.Feature.WRITE_NULL_PROPERTIES)
          .register(
              new JacksonJrExtension() {
                @Override
                protected void register(ExtensionContext context) {
                  context.insertProvider(new RecordCodecs());
                }
              })
          .build();

  private Json() {}

  /** An indented document that is safe to print on a terminal. */
  public static String format(Object value) {
    return TerminalEscaper.escapeJson(MAPPER.asString(value));
  }

  /** Like {@link #format}, but on one line, for output with one object per line. */
  public static String formatLine(Object value) {
    return TerminalEscaper.escapeJson(LineMapper.MAPPER.asString(value));
  }

  /** A holder, so that only commands that print lines create a second mapper. */
  private static final class LineMapper {
    static final JSON MAPPER = Json.MAPPER.without(JSON.Feature.PRETTY_PRINT_OUTPUT);
  }

  /**
   * Reads a record that has no {@code JsonUnwrapped} component. Unknown keys are skipped.
   *
   * @param description what {@code file} should contain, for the error message
   */
  public static <T> T read(Path file, Class<T> type, String description) {
    try {
      return MAPPER.beanFrom(type, file.toFile());
    } catch (JacksonException e) {
      throw new InputException(file + " does not contain " + description, e);
    }
  }
}
