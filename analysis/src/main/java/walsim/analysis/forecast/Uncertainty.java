package walsim.analysis.forecast;

import com.fasterxml.jackson.annotation.JsonValue;

/**
 * Why a cancellation is possible but not certain. The label is the value of the JSON key {@code
 * doubt}.
 */
public enum Uncertainty {
  PINS_UNKNOWN("the WAL does not show which pages a query pins"),
  PINS_AND_TABLES_UNKNOWN(
      "the WAL does not show which pages a query pins, and the query's tables are not given"),
  PINS_AND_RELATION_UNKNOWN(
      "the WAL does not show which pages a query pins, and --names does not say which relation that file belongs to"),
  TABLES_UNKNOWN("the query's tables are not given"),
  RELATION_USE_UNKNOWN(
      "the query may not use that relation, which is a partition, a TOAST table or not in --names; add it to the query's tables if it does"),
  EARLIER_PIN_WAIT(
      "the time at which replay reaches the record is uncertain, and a buffer pin may delay it"),
  REPLAY_TIME_IMPRECISE(
      "the replay time of this record is uncertain: there is no commit timestamp near its LSN, or other queries delay replay"),
  QUERY_TIME_TOO_CLOSE("the query begins or ends too close to the conflict");

  private final String label;

  Uncertainty(String label) {
    this.label = label;
  }

  @JsonValue
  public String label() {
    return label;
  }
}
