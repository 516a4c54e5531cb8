package walsim.report.forecast;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.analysis.forecast.ForecastResult;
import walsim.report.Headline;
import walsim.report.StyleClass;

class ForecastHeadlineTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 | 0 | 0 | SUCCESS | passed: no query is cancelled
          1 | 0 | 1 | WARNING | 1 of 1 query may be cancelled with a delay of 1s; none with 30s
          5 | 2 | 1 | ERROR   | failed: 2 to 3 of 5 queries cancelled with a delay of 1s; none with 30s
          """)
  void headlineNamesTheWorstDelayAndTheFirstSafeDelay(
      int queryCount, long cancelledCount, long maybeCount, StyleClass styleClass, String text) {
    List<ForecastResult.DelayOutcome> outcomes =
        List.of(
            new ForecastResult.DelayOutcome("1s", null, cancelledCount, maybeCount),
            new ForecastResult.DelayOutcome("30s", null, 0, 0));

    assertThat(ForecastHeadline.summarizeOutcomes(outcomes, queryCount))
        .isEqualTo(new Headline(styleClass, text));
  }
}
