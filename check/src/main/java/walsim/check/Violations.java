package walsim.check;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;

/** Collects the failures of checks. Thread-safe. */
public final class Violations {
  /** One fault usually fails every later check too, so only the first violations are kept. */
  private static final int MAX_VIOLATIONS = 50;

  /** The name of a failed check, and a description of the failure. */
  public record Violation(String check, String message) {}

  private final LWLock lock;
  private final List<Violation> violations = new ArrayList<>();

  public Violations(NodeRuntime runtime) {
    this.lock = runtime.createLWLock("violations");
  }

  public void add(String check, String message) {
    try (var _ = lock.acquireExclusive()) {
      var violation = new Violation(check, message);
      if (violations.size() < MAX_VIOLATIONS && !violations.contains(violation)) {
        violations.add(violation);
      }
    }
  }

  public List<Violation> list() {
    try (var _ = lock.acquireShared()) {
      return List.copyOf(violations);
    }
  }
}
