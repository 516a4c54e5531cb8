package walsim.report;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;

/** The template model of a {@link StepTrace}: a row for each step, and a column for each thread. */
record StepTraceView(
    String heading, int id, int lastNumber, List<String> threadNames, List<Row> rows) {
  /** {@code previousNumber} is empty in the first row, and {@code nextNumber} in the last. */
  record Row(
      int number,
      boolean isSelected,
      String previousNumber,
      String nextNumber,
      StepTrace.Step step,
      String time,
      List<Cell> cells,
      List<ThreadStatus> threadStatuses,
      List<TreeView> trees) {}

  /** {@code text} is empty unless the column's thread executes the row's step. */
  record Cell(String text, boolean holdsLock, boolean isWaiting) {}

  record ThreadStatus(String threadName, String heldLocks, String waitReason) {}

  /** {@code id} is the index of the section on the page. */
  static StepTraceView of(StepTrace trace, int id) {
    List<StepTrace.Step> steps = trace.steps();
    List<String> threadNames =
        steps.stream()
            .map(StepTrace.Step::threadName)
            .filter(name -> !name.isEmpty())
            .distinct()
            .toList();
    // The browser scrolls to the selected step, so only the first section selects a preemption.
    int selectedIndex =
        id > 0
            ? 0
            : IntStream.range(0, steps.size())
                .filter(index -> steps.get(index).isPreemption())
                .findFirst()
                .orElse(0);
    var rows = new ArrayList<Row>();
    var firstLeafIndexes = new HashMap<String, Integer>();
    for (StepTrace.Step step : steps) {
      int number = trace.omittedCount() + rows.size() + 1;
      var cells = new ArrayList<Cell>();
      var statuses = new ArrayList<ThreadStatus>();
      for (String name : threadNames) {
        var status =
            new ThreadStatus(
                name,
                step.heldLocks().getOrDefault(name, ""),
                step.waitReasons().getOrDefault(name, ""));
        var cell =
            new Cell(
                name.equals(step.threadName()) ? step.text() : "",
                !status.heldLocks.isEmpty(),
                !status.waitReason.isEmpty());
        cells.add(cell);
        if (cell.holdsLock || cell.isWaiting) {
          statuses.add(status);
        }
      }
      rows.add(
          new Row(
              number,
              rows.size() == selectedIndex,
              rows.isEmpty() ? "" : Integer.toString(number - 1),
              rows.size() + 1 == steps.size() ? "" : Integer.toString(number + 1),
              step,
              step.nanos() < 0 ? "" : Axis.formatSeconds(step.nanos()),
              cells,
              statuses,
              step.state().trees().stream()
                  .map(tree -> TreeView.of(tree, firstLeafIndexes))
                  .toList()));
    }
    return new StepTraceView(
        trace.heading(), id, trace.omittedCount() + rows.size(), threadNames, rows);
  }
}
