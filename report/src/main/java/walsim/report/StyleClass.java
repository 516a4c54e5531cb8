package walsim.report;

/** The CSS classes of page.css that give an element its colour. */
public enum StyleClass {
  NEUTRAL("neutral"),
  SUCCESS("success"),
  WARNING("warning"),
  ERROR("error"),
  LOCK("lock"),
  WAIT("wait");

  private final String cssClass;

  StyleClass(String cssClass) {
    this.cssClass = cssClass;
  }

  /** Returns the CSS class, which the templates print. */
  @Override
  public String toString() {
    return cssClass;
  }
}
