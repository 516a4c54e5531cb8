package walsim.analysis.forecast;

import com.fasterxml.jackson.annotation.JsonValue;

/** Whether a standby cancels a query, from the best outcome to the worst. */
public enum Verdict {
  SURVIVES("survives"),
  MAYBE("maybe"),
  CANCELLED("cancelled");

  private final String label;

  Verdict(String label) {
    this.label = label;
  }

  static Verdict of(TriState isCancelled) {
    return switch (isCancelled) {
      case NO -> SURVIVES;
      case MAYBE -> MAYBE;
      case YES -> CANCELLED;
    };
  }

  @JsonValue
  public String label() {
    return label;
  }
}
