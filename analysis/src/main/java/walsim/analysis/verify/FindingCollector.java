package walsim.analysis.verify;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;
import walsim.wal.UnsupportedBackupException;

/** Collects what the checks of one backup find, in bounded memory. Not thread-safe. */
final class FindingCollector {
  static final int MAX_LISTED = 1000;

  private final Map<String, Problem> problemsByMessage = new LinkedHashMap<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final Set<String> unchecked = new LinkedHashSet<>();
  private int problemCount;
  private boolean baseDamaged;

  /** Ignores a repeated message, since several checks can read one damaged file. */
  void addProblem(Problem.Kind kind, @Nullable String relation, String message) {
    if (problemsByMessage.containsKey(message)) {
      return;
    }
    problemCount++;
    baseDamaged |= kind != Problem.Kind.WAL;
    if (problemsByMessage.size() < MAX_LISTED) {
      problemsByMessage.put(message, new Problem(kind, relation, message));
    }
  }

  /** Adds bad input as a problem, and rethrows the refusal of a format. */
  void addProblem(Problem.Kind kind, InputException error) {
    if (error instanceof UnsupportedBackupException) {
      throw error;
    }
    addProblem(kind, null, String.valueOf(error.getMessage()));
  }

  void addWarning(String message) {
    if (warnings.size() < MAX_LISTED) {
      warnings.add(message);
    }
  }

  /** {@code subject} is a noun phrase. */
  void addUnchecked(String subject) {
    unchecked.add(subject);
  }

  boolean hasProblemWith(String relation) {
    return problemsByMessage.values().stream()
        .anyMatch(problem -> relation.equals(problem.relation()));
  }

  int getProblemCount() {
    return problemCount;
  }

  /** Whether there is a problem that an earlier target does not avoid. */
  boolean isBaseDamaged() {
    return baseDamaged;
  }

  List<Problem> listProblems() {
    return List.copyOf(problemsByMessage.values());
  }

  List<String> listWarnings() {
    return List.copyOf(warnings);
  }

  List<String> listUnchecked() {
    return List.copyOf(unchecked);
  }
}
