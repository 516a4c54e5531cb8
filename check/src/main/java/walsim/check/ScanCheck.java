package walsim.check;

import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.scan.Row;

/** Checks that a scan returns exactly the expected rows, in order and once each. */
public final class ScanCheck {
  public static final String NAME = "scan-returns-snapshot";

  static final String END_OF_SCAN = "end of scan";

  private ScanCheck() {}

  static void checkRows(ScanResult scan, Map<Long, Long> expected, Violations violations) {
    Iterator<Map.Entry<Long, Long>> expectedRow = expected.entrySet().iterator();
    for (Row row : scan.rows()) {
      Map.Entry<Long, Long> next = expectedRow.hasNext() ? expectedRow.next() : null;
      if (next == null || next.getKey() != row.id() || next.getValue() != row.value()) {
        reportMismatch(scan, "(" + row.id() + ", " + row.value() + ")", next, violations);
        return;
      }
    }
    if (expectedRow.hasNext()) {
      reportMismatch(scan, END_OF_SCAN, expectedRow.next(), violations);
    }
  }

  private static void reportMismatch(
      ScanResult scan,
      String found,
      Map.@Nullable Entry<Long, Long> expectedRow,
      Violations violations) {
    reportMismatch(
        scan.toString(),
        found,
        expectedRow == null
            ? END_OF_SCAN
            : "(" + expectedRow.getKey() + ", " + expectedRow.getValue() + ")",
        violations);
  }

  static void reportMismatch(String scan, String found, String expected, Violations violations) {
    violations.add(NAME, scan + " returned " + found + ", expected " + expected);
  }
}
