package walsim.sql.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static walsim.sql.copy.CopyInput.createFormatError;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.ClientText;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.CopyOptions;
import walsim.wal.ByteTextBuilder;

/** The text and CSV formats of COPY FROM. A line ends with LF, CR LF or CR. */
final class TextCopyReader implements CopyReader {
  private final CopyInput input;
  private final CopyOptions options;
  private final boolean isCsv;
  private final byte[] nullBytes;

  /** The current line, still quoted and escaped. */
  private final ByteTextBuilder line = new ByteTextBuilder();

  private final ByteTextBuilder field = new ByteTextBuilder();
  private int position;
  private long lineNumber;

  TextCopyReader(CopyInput input, CopyOptions options) {
    this.input = input;
    this.options = options;
    this.isCsv = options.format() == CopyOptions.Format.CSV;
    this.nullBytes = options.nullText().getBytes(UTF_8);
  }

  @Override
  public @Nullable List<@Nullable Datum> readFields() {
    if ((lineNumber == 0 && options.hasHeader() && !readLine()) || !readLine()) {
      input.skipToEnd();
      return null;
    }
    var fields = new ArrayList<@Nullable Datum>();
    for (position = 0; position <= line.length(); position++) {
      int start = position;
      field.truncate(0);
      if (isCsv) {
        readCsvField();
      } else {
        readTextField();
      }
      boolean isNull = Arrays.equals(line.array(), start, position, nullBytes, 0, nullBytes.length);
      fields.add(isNull ? null : Datum.of(Arrays.copyOf(field.array(), field.length())));
    }
    return fields;
  }

  /** Returns false at the end of the input, or at a line that has only the marker {@code \.}. */
  private boolean readLine() {
    line.truncate(0);
    lineNumber++;
    if (input.peekByte() == CopyInput.END) {
      return false;
    }
    boolean isQuoted = false;
    for (int next = input.readByte(); next != CopyInput.END; next = input.readByte()) {
      if ((next == '\n' || next == '\r') && !isQuoted) {
        if (next == '\r' && input.peekByte() == '\n') {
          input.readByte();
        }
        break;
      }
      line.appendByte(next);
      CopyInput.checkRowSize(line.length());
      if (isCsv ? isQuoted && isEscaped(next, input.peekByte()) : next == '\\') {
        if (input.peekByte() != CopyInput.END) {
          line.appendByte(input.readByte());
        }
      } else if (isCsv && next == options.quote()) {
        isQuoted = !isQuoted;
      }
    }
    return line.length() != 2 || getByte(0) != '\\' || getByte(1) != '.';
  }

  /** Whether {@code first} makes {@code second} literal within CSV quotes. */
  private boolean isEscaped(int first, int second) {
    return first == options.escape() && (second == options.quote() || second == options.escape());
  }

  private int getByte(int index) {
    return index < line.length() ? Byte.toUnsignedInt(line.array()[index]) : CopyInput.END;
  }

  private void readCsvField() {
    boolean isQuoted = false;
    while (position < line.length() && (isQuoted || getByte(position) != options.delimiter())) {
      int next = getByte(position++);
      if (isQuoted && isEscaped(next, getByte(position))) {
        field.appendByte(getByte(position++));
      } else if (next == options.quote()) {
        isQuoted = !isQuoted;
      } else {
        field.appendByte(next);
      }
    }
    if (isQuoted) {
      throw createFormatError("unterminated CSV quoted field");
    }
  }

  private void readTextField() {
    while (position < line.length() && getByte(position) != options.delimiter()) {
      int next = getByte(position++);
      if (next != '\\') {
        field.appendByte(next);
      } else if (position < line.length()) {
        field.appendByte(readEscape());
      }
    }
  }

  private int readEscape() {
    if (isDigitAt(position, 8)) {
      return readDigits(8, 3);
    }
    int letter = getByte(position++);
    if (letter == '.') {
      throw createFormatError("end-of-copy marker corrupt");
    }
    int control = CopyEncoder.ESCAPE_LETTERS.indexOf(letter);
    if (control >= 0) {
      return CopyEncoder.ESCAPED_CHARACTERS.charAt(control);
    }
    return letter == 'x' && isDigitAt(position, 16) ? readDigits(16, 2) : letter;
  }

  private boolean isDigitAt(int index, int radix) {
    return Character.digit(getByte(index), radix) >= 0;
  }

  private int readDigits(int radix, int maxCount) {
    int value = 0;
    for (int count = 0; count < maxCount && isDigitAt(position, radix); count++) {
      value = value * radix + Character.digit(getByte(position++), radix);
    }
    return value;
  }

  @Override
  public long getLineNumber() {
    return lineNumber;
  }

  @Override
  public Datum parseField(Datum text, DataType type, TextFormat format) {
    return type.parseText(ClientText.decodeText(text), format);
  }
}
