package walsim.analysis.serverlog;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.compress.compressors.CompressorInputStream;
import org.jspecify.annotations.Nullable;
import walsim.wal.CompressedFiles;
import walsim.wal.InputException;

/**
 * Reads one log file, which may be compressed. The format is recognized for each entry, so a file
 * may begin in the middle of an entry, and may be a concatenation of formats.
 */
public final class ServerLogReader {
  private static final int PROGRESS_INTERVAL_LINES = 4096;
  private static final double TYPICAL_COMPRESSION_RATIO = 10;

  private final Path file;
  private final LogListener listener;
  private final LogLineReader lines;
  private final TextLogParser textParser;
  private final long fileSize;
  private final boolean isCompressed;
  private long characterCount;

  private ServerLogReader(Path file, InputStream in, LogListener listener) throws IOException {
    this.file = file;
    this.fileSize = Files.size(file);
    this.isCompressed = in instanceof CompressorInputStream;
    this.listener = listener;
    this.lines = new LogLineReader(file, in);
    this.textParser = new TextLogParser(file, listener);
  }

  /**
   * Passes the relevant entries of {@code file} to {@code listener}, and returns whether the file
   * has any entry.
   *
   * @throws InputException if the file has text but no entry
   */
  public static boolean readEntries(Path file, LogListener listener) {
    try (InputStream in = CompressedFiles.open(file)) {
      return new ServerLogReader(file, in, listener).readLines();
    } catch (FileSystemException e) {
      throw new UncheckedIOException(e);
    } catch (IOException e) {
      throw new InputException(file + " cannot be read: " + e.getMessage(), e);
    }
  }

  private boolean readLines() throws IOException {
    boolean hasText = false;
    boolean hasEntry = false;
    for (String line = readLine(); line != null; line = readLine()) {
      hasText = hasText || !line.isBlank();
      hasEntry |= parseLine(line, lines.getLineNumber());
    }
    textParser.closeEntries();
    if (hasText && !hasEntry) {
      throw new InputException(
          file
              + " is not a PostgreSQL server log in English: it has no entry in the stderr,"
              + " syslog, csvlog or jsonlog format");
    }
    return hasEntry;
  }

  private @Nullable String readLine() throws IOException {
    String line = lines.readLine();
    characterCount += line == null ? 0 : line.length() + 1;
    if (lines.getLineNumber() % PROGRESS_INTERVAL_LINES == 0) {
      // The decompressed size is not known, so such a file's estimate only approaches 1.
      double fraction = (double) characterCount / Math.max(1, fileSize);
      listener.onProgress(
          file,
          isCompressed ? fraction / (fraction + TYPICAL_COMPRESSION_RATIO) : Math.min(1, fraction));
    }
    return line;
  }

  /** Returns whether {@code line} begins an entry. */
  private boolean parseLine(String line, long lineNumber) throws IOException {
    boolean isJson = StructuredLogParser.isJsonRecord(line);
    if (!isJson && !StructuredLogParser.beginsCsvRecord(line)) {
      return textParser.parseLine(line, lineNumber);
    }
    String text = isJson ? line : readCsvRecord(line, lineNumber);
    if (listener.isRelevant("", text)) {
      LogEntry entry =
          isJson
              ? StructuredLogParser.parseJsonRecord(file, lineNumber, text)
              : StructuredLogParser.parseCsvRecord(file, lineNumber, text);
      if (entry == null) {
        listener.onUnrecognizedLine(file, lineNumber, text);
      } else {
        listener.onEntry(entry);
      }
    }
    return true;
  }

  /** A record continues while it has an odd number of quotes. */
  private String readCsvRecord(String firstLine, long lineNumber) throws IOException {
    if (!hasOddQuoteCount(firstLine)) {
      return firstLine;
    }
    var text = new StringBuilder(firstLine);
    for (String line = readLine(); line != null; line = readLine()) {
      text.append('\n').append(line);
      lines.requireLengthWithinLimit(text.length(), lineNumber);
      if (hasOddQuoteCount(line)) {
        break;
      }
    }
    return text.toString();
  }

  private static boolean hasOddQuoteCount(String line) {
    boolean isOdd = false;
    for (int i = 0; i < line.length(); i++) {
      isOdd ^= line.charAt(i) == '"';
    }
    return isOdd;
  }
}
