package walsim.report;

import java.util.List;

/**
 * A table under a heading.
 *
 * @param note a sentence below the table, or an empty string
 */
public record TableSection(String heading, List<String> columns, List<Row> rows, String note)
    implements ReportSection {
  /** One cell for each column. */
  public record Row(List<Cell> cells) {}

  /** The lines of one cell. */
  public record Cell(List<String> lines) {
    public static Cell of(String... lines) {
      return new Cell(List.of(lines));
    }
  }
}
