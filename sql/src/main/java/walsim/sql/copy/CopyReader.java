package walsim.sql.copy;

import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.CopyOptions;

/**
 * Splits the data of COPY FROM into rows and fields. Invalid data causes a {@link SqlException}.
 */
public sealed interface CopyReader permits TextCopyReader, BinaryCopyReader {
  static CopyReader open(InputStream stream, CopyOptions options) {
    var input = new CopyInput(stream);
    return options.format() == CopyOptions.Format.BINARY
        ? new BinaryCopyReader(input)
        : new TextCopyReader(input, options);
  }

  /** Returns the next row's fields, with null for NULL, or null after it has read all input. */
  @Nullable List<@Nullable Datum> readFields();

  /** The one-based number of the line or binary row that was read last. */
  long getLineNumber();

  /** Converts a field of {@link #readFields} to a value of {@code type}. */
  Datum parseField(Datum field, DataType type, TextFormat format);
}
