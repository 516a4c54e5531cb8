package walsim.analysis.serverlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.wal.InputException;

class ServerLogReaderTest {
  private static final String MESSAGE = "canceling statement due to conflict with recovery";
  private static final String DETAIL = "User was holding a relation lock for too long.";
  private static final String STATEMENT =
      "select \"é\"\n2027-01-08 03:04:05 UTC ERROR:  " + MESSAGE;

  private static final String CSV_RECORD =
      "2027-01-08 03:04:12.178 CET,\"app\",\"shop\",28695,\"[local]\",6b3ee11c.7017,1,\"SELECT\","
          + "2027-01-08 03:04:11 CET,3/20,0,ERROR,40001,\""
          + MESSAGE
          + "\",\""
          + DETAIL
          + "\",,,,,\""
          + STATEMENT.replace("\"", "\"\"")
          + "\",,,\"psql\",\"client backend\",,0\n";

  @TempDir Path directory;

  private static String formatStderrEntry(String prefix) {
    return prefix
        + "ERROR:  "
        + MESSAGE
        + "\n"
        + prefix
        + "DETAIL:  "
        + DETAIL
        + "\n"
        + prefix
        + "STATEMENT:  "
        + STATEMENT.replace("\n", "\n\t")
        + "\n"
        + prefix
        + "LOG:  disconnection\n"
        + prefix
        + "STATEMENT:  another entry's\n";
  }

  private List<LogEntry> readEntries(byte[] bytes) throws IOException {
    var entries = new ArrayList<LogEntry>();
    ServerLogReader.readEntries(
        Files.write(directory.resolve("server.log"), bytes),
        new LogListener() {
          @Override
          public boolean isRelevant(String severity, String text) {
            return text.contains(MESSAGE);
          }

          @Override
          public void onEntry(LogEntry entry) {
            entries.add(entry);
          }

          @Override
          public void onUnrecognizedLine(Path file, long line, String text) {}

          @Override
          public void onProgress(Path file, double fraction) {}
        });
    return entries;
  }

  private LogEntry assertOneEntry(byte[] bytes) throws IOException {
    List<LogEntry> entries = readEntries(bytes);
    assertThat(entries).hasSize(1);
    LogEntry entry = entries.getFirst();
    assertThat(List.of(entry.severity(), entry.message(), entry.detail(), entry.statement()))
        .containsExactly("ERROR", MESSAGE, DETAIL, STATEMENT);
    return entry;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          '2027-01-08 03:04:12.178 CET [28695] '|2027-01-08 03:04:12.178 CET|''|28695|''|''
          '2027-01-08 03:04:12.178 UTC [28695] app@shop '|2027-01-08 03:04:12.178 UTC|''|28695|app|shop
          '2027-01-08 03:04:12.178 UTC [28695] a@b.org@my shop '|2027-01-08 03:04:12.178 UTC|''|28695|a@b.org|my shop
          '2027-01-08 03:04:12 UTC:10.0.0.7(5123):app@shop:[28695]:'|2027-01-08 03:04:12 UTC|''|28695|app|shop
          '2027-01-08 03:04:12 +0530 [28695]: [7-1] user=app,db=shop,app=psql,client=::1 '|2027-01-08 03:04:12 +0530|''|28695|app|shop
          '2027-01-08 03:04:12.178 -03 [28695]: [1-1] db=shop,user=app '|2027-01-08 03:04:12.178 -03|''|28695|app|shop
          '2027-01-08 03:04:12 UTC-6b3ee11c.7017-'|2027-01-08 03:04:12 UTC|2027-01-07T00:49:32Z|28695|''|''
          '< 2027-01-08 03:04:12.178 EST >'|2027-01-08 03:04:12.178 EST|''|''|''|''
          '2027-01-08 03:04:02 UTC 2027-01-08 03:04:12.178 UTC '|2027-01-08 03:04:12.178 UTC|2027-01-08 03:04:02 UTC|''|''|''
          '1799377452.178 [28695] '|2027-01-08T03:04:12.178Z|''|28695|''|''
          '2027-01-08T03:04:13.000000001Z 2027-01-08 03:04:12.178 UTC [28695] '|2027-01-08 03:04:12.178 UTC|''|28695|''|''
          '2027-01-08 03:04:12.178 UTC'|2027-01-08 03:04:12.178 UTC|''|''|''|''
          """)
  void fieldsAreFoundInAnyUsualPrefix(
      String prefix, String time, String sessionStart, String pid, String user, String database)
      throws IOException {
    assertThat(assertOneEntry(formatStderrEntry(prefix).getBytes(UTF_8)).origin())
        .isEqualTo(new LogOrigin(time, sessionStart, pid, user, database));
  }

  @ParameterizedTest
  @CsvSource({"Jan  8 03:04:12", "2027-01-08T03:04:12.178123+01:00"})
  void syslogLinesAreJoinedByProcess(String time) throws IOException {
    String log =
        """
        %1$s db1 postgres[70]: [5-1] user=app,db=shop ERROR:  %2$s
        %1$s db1 postgres[71]: [9-1] LOG:  another process
        %1$s db1 postgres[70]: [5-2] user=app,db=shop DETAIL:  %3$s
        %1$s db1 sshd[9]: Accepted publickey
        %1$s db1 postgres[70]: [5-3] user=app,db=shop STATEMENT:  select "é"
        %1$s db1 postgres[71]: [9-2] #011of two lines
        %1$s db1 postgres[70]: [5-4] #0112027-01-08 03:04:05
        %1$s db1 postgres[70]: [5-5]  UTC ERROR:  %2$s
        """
            .formatted(time, MESSAGE, DETAIL);

    assertThat(assertOneEntry(log.getBytes(UTF_8)).origin())
        .isEqualTo(new LogOrigin(time, "", "70", "app", "shop"));
  }

  @Test
  void csvlogMayBeginInTheMiddleOfARecord() throws IOException {
    LogEntry entry = assertOneEntry(("from t\",,,\"psql\"\n" + CSV_RECORD).getBytes(UTF_8));

    assertThat(entry.line()).isEqualTo(2);
    assertThat(entry.origin())
        .isEqualTo(
            new LogOrigin(
                "2027-01-08 03:04:12.178 CET", "2027-01-08 03:04:11 CET", "28695", "app", "shop"));
  }

  @Test
  void cloudNativePgRecordHasTheColumnsOfCsvlog() throws IOException {
    String log =
        """
        {"level":"info","record":{"log_time":"2027-01-08 03:04:12.178 UTC","process_id":"7","error_severity":"ERROR","message":"%s","detail":"%s","query":"%s"}}
        """
            .formatted(MESSAGE, DETAIL, STATEMENT.replace("\"", "\\\"").replace("\n", "\\n"));

    assertThat(assertOneEntry(log.getBytes(UTF_8)).origin().pid()).isEqualTo("7");
  }

  @Test
  void verboseEntryHasItsSqlState() throws IOException {
    String log =
        formatStderrEntry("[1] ")
            .replaceFirst("ERROR:  ", "ERROR:  40001: ")
            .replace(
                "[1] STATEMENT",
                "[1] LOCATION:  ProcessInterrupts, postgres.c:3337\n[1] STATEMENT");

    assertThat(assertOneEntry(log.getBytes(UTF_8)).sqlState()).isEqualTo("40001");
  }

  @Test
  void lineEndingsByteOrderMarksAndCompressionDoNotChangeAnEntry() throws IOException {
    for (String log : List.of(formatStderrEntry("[1] "), CSV_RECORD)) {
      assertOneEntry(("\uFEFF" + log.replace("\n", "\r\n")).getBytes(UTF_8));
      assertOneEntry(log.replace("\n", "\r").getBytes(UTF_8));
      assertOneEntry(log.getBytes(UTF_16));
      assertOneEntry(log.strip().getBytes(UTF_8));
      assertOneEntry(compressText(log));
      assertThat(readEntries(log.getBytes(ISO_8859_1)).getFirst().statement())
          .startsWith("select \"\uFFFD\"");
    }
  }

  private static byte[] compressText(String text) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  @Test
  void longStatementIsTruncatedAndAnEndlessOneIsRefused() throws IOException {
    String entry = "ERROR:  " + MESSAGE + "\nSTATEMENT:  ";

    assertThat(readEntries((entry + "x".repeat(200_000)).getBytes(UTF_8)).getFirst().statement())
        .hasSize(LogEntry.MAX_FIELD_LENGTH);
    assertThatThrownBy(
            () -> readEntries((entry + "x".repeat(LogLineReader.MAX_LINE_LENGTH)).getBytes(UTF_8)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("line 2: the entry exceeds the limit");
  }

  @Test
  void otherFilesAndTruncatedArchivesAreRefused() throws IOException {
    byte[] archive = compressText(CSV_RECORD);

    assertThat(readEntries(new byte[0])).isEmpty();
    assertThatThrownBy(() -> readEntries("name,database\n".getBytes(UTF_8)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("is not a PostgreSQL server log");
    assertThatThrownBy(() -> readEntries(Arrays.copyOf(archive, archive.length / 2)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("cannot be read");
  }
}
