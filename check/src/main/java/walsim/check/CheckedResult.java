package walsim.check;

import java.util.List;

/** The result of a run during which checks ran. A violation makes a command's exit code 1. */
public interface CheckedResult {
  List<Violations.Violation> violations();
}
