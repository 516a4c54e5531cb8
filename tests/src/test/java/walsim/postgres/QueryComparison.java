package walsim.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.analysis.query.CsvResultWriter;
import walsim.analysis.query.RecordedQuery;
import walsim.analysis.replay.RecordedCluster;
import walsim.engine.error.SqlException;
import walsim.sql.SelectParser;
import walsim.sql.query.RowSource;
import walsim.wal.FileIo;
import walsim.wal.Lsn;

/** Runs statements through {@code psql --csv} and through walsim's executor. */
final class QueryComparison {
  static final String SUCCESS = "00000";
  static final ZoneId TIME_ZONE = ZoneId.of("Europe/Paris");

  private static final Pattern END_OF_RESULT = Pattern.compile("=== SQLSTATE (\\w{5})\n");

  /** What a statement printed, which is nothing after an error. */
  record Outcome(String sqlState, String csv) {}

  /** The outcomes of a list of statements on the server, when its WAL ended at {@code lsn}. */
  record Point(long lsn, List<Outcome> outcomes) {}

  private QueryComparison() {}

  /**
   * Writes a script of {@code statements}, and returns the psql command that runs it in a new
   * session and prints a {@link Point}. The server's plans read tables in physical order.
   */
  static String createPointCommand(PostgresClient client, String name, List<String> statements) {
    var script =
        new StringBuilder(
            """
            set client_encoding = 'UTF8';
            set timezone = '%s';
            set enable_indexscan = off;
            set max_parallel_workers_per_gather = 0;
            set jit = off;
            select pg_current_wal_insert_lsn() as lsn \\gset
            \\echo === POINT :lsn
            """
                .formatted(TIME_ZONE));
    for (String statement : statements) {
      script.append(statement).append("\n;\n\\echo === SQLSTATE :SQLSTATE\n");
    }
    Path file = client.sandbox().directory().resolve(name);
    client.sandbox().chownToServerUser(FileIo.call(() -> Files.writeString(file, script)));
    Path psql = PostgresInstallation.getSelectedBinDirectory().resolve("psql");
    return "\\! %s -Xq --csv -p %d -f %s >> %s.csv 2> /dev/null"
        .formatted(psql, client.server().port(), name, name);
  }

  /** Returns a point for each run of the command that {@link #createPointCommand} returned. */
  static List<Point> readPoints(PostgresClient client, String name) {
    Path file = client.sandbox().directory().resolve(name + ".csv");
    var points = new ArrayList<Point>();
    for (String text : FileIo.call(() -> Files.readString(file)).split("=== POINT ", -1)) {
      if (!text.isEmpty()) {
        int start = text.indexOf('\n') + 1;
        var point = new Point(Lsn.parse(text.substring(0, start - 1)), new ArrayList<>());
        for (Matcher end = END_OF_RESULT.matcher(text); end.find(); start = end.end()) {
          point.outcomes().add(new Outcome(end.group(1), text.substring(start, end.start())));
        }
        points.add(point);
      }
    }
    return points;
  }

  /** Plans {@code sql} on a recovered cluster, which stays open. */
  static RecordedQuery planQuery(RecordedCluster cluster, String sql) {
    return new RecordedQuery(
        cluster, new RecordedQuery.Request("postgres", SelectParser.parse(sql), TIME_ZONE));
  }

  static Outcome runQuery(RecordedCluster cluster, String sql, long workMemoryBytes) {
    var out = new ByteArrayOutputStream();
    try {
      RecordedQuery query = planQuery(cluster, sql);
      try (RowSource rows = query.openRows(workMemoryBytes)) {
        new CsvResultWriter(out, false)
            .writeResult(query.listColumns(), rows, query.getTextFormat());
      }
      return new Outcome(SUCCESS, out.toString(UTF_8));
    } catch (SqlException e) {
      return new Outcome(e.state().code(), "");
    } catch (RuntimeException e) {
      throw new AssertionError(sql, e);
    }
  }
}
