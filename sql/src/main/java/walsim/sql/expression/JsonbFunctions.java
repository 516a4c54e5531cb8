package walsim.sql.expression;

import static walsim.engine.type.DataTypes.INT4;
import static walsim.engine.type.DataTypes.JSON;
import static walsim.engine.type.DataTypes.JSONB;
import static walsim.engine.type.DataTypes.TEXT;

import java.util.List;
import walsim.engine.type.Datum;
import walsim.engine.type.JsonbValues;

/** The operators that extract a field or an element of a jsonb value. */
final class JsonbFunctions {
  private static final String JSON_EXTRACTION = "-> and ->> of json without a cast to jsonb";

  private JsonbFunctions() {}

  static List<Overload> listOverloads(String name) {
    return switch (name) {
      case "->" -> listExtractions();
      case "->>" -> listExtractions().stream().map(JsonbFunctions::convertResultToText).toList();
      default -> List.of();
    };
  }

  private static List<Overload> listExtractions() {
    return List.of(
        Overload.ofUnsupported(JSON_EXTRACTION, JSON, JSON, TEXT),
        Overload.ofUnsupported(JSON_EXTRACTION, JSON, JSON, INT4),
        Overload.of(JSONB, TEXT, JSONB, (values, _) -> JsonbValues.getField(values[0], values[1])),
        Overload.of(
            JSONB,
            INT4,
            JSONB,
            (values, _) -> JsonbValues.getElement(values[0], (int) values[1].toLong())));
  }

  private static Overload convertResultToText(Overload extraction) {
    return new Overload(
        extraction.parameters(),
        TEXT,
        (values, context) -> {
          Datum value = extraction.body().apply(values, context);
          return value == null ? null : JsonbValues.toText(value, context.format());
        });
  }
}
