package walsim.analysis.serverlog;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;

/**
 * Splits a log into lines of bounded length. Each database writes to the log in its own encoding,
 * so bytes that are not UTF-8 are replaced and not refused.
 */
final class LogLineReader {
  /** The limit on the characters of a line, and of a csvlog record. */
  static final int MAX_LINE_LENGTH = 16 << 20;

  private final Path file;
  private final Reader reader;
  private final char[] buffer = new char[64 << 10];
  private final char terminator;
  private int position;
  private int limit;
  private long lineNumber;

  LogLineReader(Path file, InputStream source) throws IOException {
    this.file = file;
    var in = new BufferedInputStream(source);
    in.mark(2);
    int byteOrderMark = in.read() << 8 | in.read();
    in.reset();
    boolean isUtf16 = byteOrderMark == 0xFFFE || byteOrderMark == 0xFEFF;
    this.reader = new InputStreamReader(in, isUtf16 ? UTF_16 : UTF_8);
    // Elsewhere a carriage return is users' text, which must not be able to begin an entry.
    String head = fillBuffer() ? new String(buffer, 0, limit) : "";
    this.terminator = head.contains("\r") && !head.contains("\n") ? '\r' : '\n';
  }

  /** Returns the next line without its terminator and byte order mark, or null at the end. */
  @Nullable String readLine() throws IOException {
    String line = readRawLine();
    if (line == null) {
      return null;
    }
    lineNumber++;
    int end = line.length();
    while (end > 0 && line.charAt(end - 1) == '\r') {
      end--;
    }
    return line.substring(line.startsWith("\uFEFF") ? 1 : 0, end);
  }

  private @Nullable String readRawLine() throws IOException {
    StringBuilder head = null;
    while (position < limit || fillBuffer()) {
      int start = position;
      int end = start;
      while (end < limit && buffer[end] != terminator) {
        end++;
      }
      position = end + 1;
      if (end < limit && head == null) {
        return new String(buffer, start, end - start);
      }
      head = (head == null ? new StringBuilder() : head).append(buffer, start, end - start);
      requireLengthWithinLimit(head.length(), lineNumber + 1);
      if (end < limit) {
        break;
      }
    }
    return head == null ? null : head.toString();
  }

  private boolean fillBuffer() throws IOException {
    position = 0;
    limit = reader.read(buffer);
    return limit > 0;
  }

  void requireLengthWithinLimit(int length, long firstLine) {
    if (length > MAX_LINE_LENGTH) {
      throw new InputException(
          file
              + ", line "
              + firstLine
              + ": the entry exceeds the limit of "
              + MAX_LINE_LENGTH
              + " characters; remove it from a copy of the log");
    }
  }

  /** The number of the line that was read last, from 1. */
  long getLineNumber() {
    return lineNumber;
  }
}
