package walsim.analysis.forecast;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.wal.Lsn;

/** Any identifier that PostgreSQL allows, from psql's CSV to a query's list of tables. */
class IdentifiersTest {
  /** A table's OID is 100 plus its index. */
  private static final List<String> TABLES =
      List.of(
          " ", "  ", "a\"b", "ab", "a", "\"a\"", " a", "a ", "A", "a;b", "a.b", "a,b", "a\nb",
          "a\rb", "a\r\nb", "-", "\"", "101", "\u00e9", "e\u0301", "\u00a0", "\ufeff", "(1 row)");

  @TempDir Path directory;

  private static String addQuotes(String text) {
    return '"' + text.replace("\"", "\"\"") + '"';
  }

  /** psql quotes a cell only if it has a comma, a quote or a line end. */
  private static String formatPsqlCell(String text) {
    return text.matches("(?s).*[,\"\r\n].*") ? addQuotes(text) : text;
  }

  private RelationNames readNames() throws IOException {
    var csv =
        new StringBuilder("database_oid,database,oid,file,kind,parent,schema,name\n5, ,,,,,,\n");
    for (int index = 0; index < TABLES.size(); index++) {
      csv.append(
          "5, ,%1$d,%1$d,r,,s.t,%2$s\n".formatted(100 + index, formatPsqlCell(TABLES.get(index))));
    }
    csv.append("5, ,200,200,r,,s,t.ab\n5, ,201,201,r,, ,c\n");
    return new RelationNames(List.of(Files.writeString(directory.resolve("names.csv"), csv)));
  }

  private List<Integer> resolveTables(String cell) throws IOException {
    Path queries =
        Files.writeString(
            directory.resolve("queries.csv"),
            "name,database,duration,tables\nq,\" \",1s," + addQuotes(cell));
    return new QueryFile(queries, null)
        .resolveNames(readNames()).getFirst().locks().keySet().stream().sorted().toList();
  }

  @Test
  void namesAreReadVerbatimAndFoundByTheirQuotedIdentifier() throws IOException {
    for (int index = 0; index < TABLES.size(); index++) {
      String table = TABLES.get(index);
      assertThat(readNames().getTableName(5, 100 + index, Lsn.MAX)).isEqualTo("s.t." + table);
      assertThat(resolveTables(addQuotes(table))).as(table).containsExactly(100 + index);
      assertThat(resolveTables("\"s.t\"." + addQuotes(table)))
          .as(table)
          .containsExactly(100 + index);
    }
  }

  @Test
  void literalNameNeedsNoQuotes() throws IOException {
    for (String table : List.of(" ", "a\"b", " a", "a;b", "a.b", "\"")) {
      assertThat(resolveTables(table)).as(table).containsExactly(100 + TABLES.indexOf(table));
    }
  }

  @Test
  void listIsSplitOutsideQuotedIdentifiers() throws IOException {
    assertThat(resolveTables("a\"b; \"a;b\" ;\" \".c;s.\"t.ab\"; a"))
        .containsExactly(102, 104, 109, 200, 201);
  }
}
