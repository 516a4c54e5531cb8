package walsim.report;

/** A command's result in one line, for the title of its page. */
public record Headline(StyleClass styleClass, String text) {
  public static final Headline PASSED = new Headline(StyleClass.SUCCESS, "passed");
  public static final Headline FAILED = new Headline(StyleClass.ERROR, "failed");

  /** Appends {@code detail} after a colon. */
  public Headline withDetail(String detail) {
    return new Headline(styleClass, text + ": " + detail);
  }
}
