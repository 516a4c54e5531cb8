package walsim.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.analysis.replay.FailoverResult;
import walsim.check.CheckedResult;
import walsim.check.Violations;
import walsim.server.output.LsnValue;

class ResultHeadlineTest {
  private static CheckedResult createResult(int violationCount) {
    return () -> Collections.nCopies(violationCount, new Violations.Violation("check", "message"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 | 0    | 0 | SUCCESS | passed
          2 | 0    | 0 | ERROR   | failed: 2 violations
          0 | 1200 | 1 | ERROR   | lost 1,200 commits and 1 prepared transaction
          1 | 1    | 0 | ERROR   | failed: lost 1 commit; 1 violation
          """)
  void headlineCountsViolationsAndLostTransactions(
      int violationCount, long commitCount, long prepareCount, StyleClass styleClass, String text) {
    assertThat(
            ResultHeadline.of(
                createResult(violationCount),
                new ResultHeadline.Loss(commitCount, prepareCount, true)))
        .isEqualTo(new Headline(styleClass, text));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 | 0 | false |         | SUCCESS | passed
          0 | 2 | false |         | ERROR   | lost 2 prepared transactions
            | 0 | false |         | WARNING | the number of lost commits is unknown
          0 | 0 | false | bad CRC | WARNING | the number of lost commits is unknown
          3 | 0 | false | bad CRC | ERROR   | lost at least 3 commits
          3 | 0 | true  |         | ERROR   | lost at least 3 commits
          """)
  void lossIsALowerBoundIfTheWalIsIncomplete(
      Long commitCount,
      long prepareCount,
      boolean isTailMissing,
      String damage,
      StyleClass styleClass,
      String text) {
    var loss =
        new FailoverResult.LossSummary(
            1,
            commitCount,
            List.of(),
            prepareCount,
            List.of(),
            new LsnValue(1),
            isTailMissing,
            damage);

    assertThat(ResultHeadline.of(createResult(0), ResultHeadline.Loss.of(loss)))
        .isEqualTo(new Headline(styleClass, text));
  }
}
