package walsim.server.status;

import com.fasterxml.jackson.annotation.JsonValue;

/** The role of a live node. The label is its name in output, and the command that starts it. */
public enum NodeRole {
  PRIMARY("primary"),
  STANDBY("standby"),
  SUBSCRIBER("subscriber");

  private final String label;

  NodeRole(String label) {
    this.label = label;
  }

  public static NodeRole of(boolean isSubscriber, boolean isStandby) {
    return isSubscriber ? SUBSCRIBER : isStandby ? STANDBY : PRIMARY;
  }

  @JsonValue
  public String label() {
    return label;
  }
}
