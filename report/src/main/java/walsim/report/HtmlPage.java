package walsim.report;

import com.samskivert.mustache.Mustache;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import walsim.server.output.TerminalEscaper;
import walsim.wal.FileIo;

/** Renders the page from its Mustache templates. */
public final class HtmlPage {
  private HtmlPage() {}

  /** {@code summary} is the command's text output. */
  public static String render(
      String title, Headline headline, String summary, List<ReportSection> reportSections) {
    var sections = new ArrayList<Map<String, Object>>();
    for (ReportSection section : reportSections) {
      sections.add(
          switch (section) {
            case StepTrace trace -> Map.of("trace", StepTraceView.of(trace, sections.size()));
            case Timeline timeline -> Map.of("timeline", timeline);
            case TableSection table -> Map.of("table", table);
          });
    }
    return Mustache.compiler()
        .emptyStringIsFalse(true)
        .withFormatter(HtmlPage::formatValue)
        .withLoader(name -> new StringReader(FileIo.readResource(HtmlPage.class, name)))
        .compile(FileIo.readResource(HtmlPage.class, "page.html"))
        .execute(
            Map.of(
                "title",
                title,
                "headline",
                headline,
                "summary",
                summary.strip().lines().toList(),
                "sections",
                sections));
  }

  private static String formatValue(Object value) {
    return value instanceof Double number
        ? Double.toString(Math.round(number * 100) / 100.0)
        : TerminalEscaper.escapeText(String.valueOf(value));
  }
}
