package walsim.analysis.forecast;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import walsim.engine.error.NameSuggester;
import walsim.wal.InputException;

/**
 * A CSV file as psql or a spreadsheet saves it. Its header is the first row that has the required
 * columns.
 */
final class CsvTable {
  private static final long MAX_BYTES = 64 << 20;
  private static final int MAX_TITLE_LINES = 50;
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
  private static final Pattern LINE = Pattern.compile("([^\\r\\n]*)(?:\\r\\n?|\\n|\\z)");
  private static final Pattern PSQL_FOOTER = Pattern.compile("\\(\\d+ rows?\\)");

  /** The meaning of the spaces around an unquoted cell. */
  enum WhitespaceMode {
    PADDING,
    /** Part of the value, as psql writes it, unless the header's cells are padded too. */
    SIGNIFICANT
  }

  /** One row's cells, as the CSV parser returned them. */
  record Row(String location, Map<String, String> cells) {
    /** Returns the cell, normalized and stripped; empty if the file has no such column. */
    String get(String column) {
      return normalizeCell(getVerbatim(column));
    }

    String getVerbatim(String column) {
      return cells.getOrDefault(column, "");
    }

    String requireCell(String column) {
      return requireNonEmpty(column, get(column));
    }

    /** Returns the cell unchanged, because every character of an identifier is significant. */
    String requireVerbatim(String column) {
      return requireNonEmpty(column, getVerbatim(column));
    }

    private String requireNonEmpty(String column, String value) {
      if (value.isEmpty()) {
        throw createInputError(column + " is empty");
      }
      return value;
    }

    InputException createInputError(String cause) {
      return new InputException(location + ": " + cause);
    }
  }

  private CsvTable() {}

  /**
   * Ignores columns that are neither {@code required} nor {@code optional}, but rejects a likely
   * misspelling of an optional one.
   */
  static List<Row> read(
      Path file, List<String> required, List<String> optional, WhitespaceMode whitespaceMode) {
    String text = readText(file);
    Matcher lineMatcher = LINE.matcher(text);
    for (int titleLineCount = 0;
        titleLineCount < MAX_TITLE_LINES && lineMatcher.find();
        titleLineCount++) {
      for (char separator : SEPARATORS) {
        List<String> header = splitHeader(lineMatcher.group(1), separator);
        if (header.containsAll(required)) {
          checkHeader(file + ", line " + (titleLineCount + 1), header, required, optional);
          boolean isPadded =
              whitespaceMode == WhitespaceMode.PADDING
                  || lineMatcher.group(1).contains(separator + " ");
          CSVFormat format =
              CSVFormat.DEFAULT
                  .builder()
                  .setDelimiter(separator)
                  .setIgnoreEmptyLines(false)
                  .setIgnoreSurroundingSpaces(isPadded && separator != '\t')
                  .get();
          return parseRows(file, text.substring(lineMatcher.end()), titleLineCount, format, header);
        }
      }
    }
    throw new InputException(
        file + " has no header row with the columns " + String.join(", ", required));
  }

  private static String readText(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes((int) MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new InputException(
            file + " is larger than the limit of " + (MAX_BYTES >> 20) + " MB");
      }
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new InputException(file + " is not UTF-8: save it as \"CSV UTF-8\"", e);
    } catch (FileSystemException e) {
      throw new UncheckedIOException(e);
    } catch (IOException e) {
      throw new InputException(file + " cannot be read: " + e.getMessage(), e);
    }
  }

  private static List<String> splitHeader(String row, char separator) {
    return Stream.of(row.split(Pattern.quote(String.valueOf(separator)), -1))
        .map(CsvTable::normalizeColumnName)
        .toList();
  }

  private static String normalizeColumnName(String cell) {
    return normalizeCell(cell.replace("\"", "")).toLowerCase(Locale.ROOT).replace(' ', '_');
  }

  /** Removes the differences that an editor or a spreadsheet introduces. */
  static String normalizeCell(String cell) {
    return Normalizer.normalize(cell, Normalizer.Form.NFC)
        .replace("\uFEFF", "")
        .replace('\u00A0', ' ')
        .strip();
  }

  private static void checkHeader(
      String location, List<String> header, List<String> required, List<String> optional) {
    List<String> absent = optional.stream().filter(column -> !header.contains(column)).toList();
    for (String column : header) {
      if (required.contains(column) || optional.contains(column)) {
        if (Collections.frequency(header, column) > 1) {
          throw new InputException(
              location + ": the column \"" + column + "\" appears more than once");
        }
      } else if (!column.isEmpty()) {
        String hint =
            NameSuggester.formatSuggestion(column, absent)
                + NameSuggester.formatSuggestion(column.replaceAll("_.*", ""), absent);
        if (!hint.isEmpty()) {
          throw new InputException(
              location
                  + ": there is no column \""
                  + column
                  + "\""
                  + hint.substring(0, hint.indexOf('?') + 1));
        }
      }
    }
  }

  private static List<Row> parseRows(
      Path file, String body, int titleLineCount, CSVFormat format, List<String> header) {
    var rows = new ArrayList<Row>();
    long lineNumber = titleLineCount + 2L;
    try (CSVParser parser = CSVParser.parse(body + "\n", format)) {
      for (CSVRecord row : parser) {
        List<String> cells = row.stream().map(CsvTable::normalizeCell).toList();
        String all = String.join("", cells);
        // The outputs of several databases may have been concatenated, each with its header.
        if (!all.isEmpty()
            && !PSQL_FOOTER.matcher(all).matches()
            && !cells.stream().map(CsvTable::normalizeColumnName).toList().equals(header)) {
          rows.add(createRow(file + ", line " + lineNumber, header, row.toList()));
        }
        lineNumber = titleLineCount + 2L + parser.getCurrentLineNumber();
      }
    } catch (IOException | UncheckedIOException e) {
      throw new InputException(
          file
              + ", line "
              + lineNumber
              + ": a quoted cell is not closed, or has text after its quote",
          e);
    }
    return rows;
  }

  private static Row createRow(String location, List<String> header, List<String> cells) {
    var row = new Row(location, new HashMap<>());
    for (int i = 0; i < cells.size(); i++) {
      if (i < header.size()) {
        row.cells.put(header.get(i), cells.get(i));
      } else if (!normalizeCell(cells.get(i)).isEmpty()) {
        throw row.createInputError(
            "\""
                + cells.get(i)
                + "\" has no column; a cell that contains the separator needs quotes");
      }
    }
    return row;
  }
}
