package walsim.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The template model of up to five B-tree leaves: boxes in a row, with right links as arrows above
 * and left links below.
 */
record TreeView(String name, int width, String rangeLabel, List<Box> boxes, List<Arrow> arrows) {
  private static final int MAX_VISIBLE_LEAVES = 5;
  private static final int BOX_SPACING = 92;
  private static final int BOX_WIDTH = 76;
  private static final int MARGIN = 16;
  private static final int TOP = 40;
  private static final int BOTTOM = 96;

  record Box(int x, int centerX, StepTrace.Leaf leaf) {}

  /** {@code isOneWay} is true if the target leaf does not link back to the source. */
  record Arrow(String path, boolean isOneWay) {}

  /**
   * {@code firstLeafIndexes} has, by tree name, the index of the first leaf shown in the previous
   * step. This method updates it only if a locked leaf would not be visible.
   */
  static TreeView of(StepTrace.Tree tree, Map<String, Integer> firstLeafIndexes) {
    List<StepTrace.Leaf> leaves = tree.leaves();
    int firstIndex = firstLeafIndexes.getOrDefault(tree.name(), 0);
    for (int i = 0; i < leaves.size(); i++) {
      if (!leaves.get(i).lockHolders().isEmpty()
          && (i < firstIndex || i >= firstIndex + MAX_VISIBLE_LEAVES)) {
        firstIndex = i - MAX_VISIBLE_LEAVES / 2;
      }
    }
    firstIndex = Math.max(0, Math.min(firstIndex, leaves.size() - MAX_VISIBLE_LEAVES));
    firstLeafIndexes.put(tree.name(), firstIndex);
    int count = Math.min(MAX_VISIBLE_LEAVES, leaves.size());
    var boxes = new ArrayList<Box>();
    var arrows = new ArrayList<Arrow>();
    int width = 2 * MARGIN + MAX_VISIBLE_LEAVES * BOX_SPACING - (BOX_SPACING - BOX_WIDTH);
    int left = MARGIN + (MAX_VISIBLE_LEAVES - count) * BOX_SPACING / 2 - firstIndex * BOX_SPACING;
    List<Integer> blocks = leaves.stream().map(StepTrace.Leaf::block).toList();
    for (int i = firstIndex; i < firstIndex + count; i++) {
      StepTrace.Leaf leaf = leaves.get(i);
      boxes.add(new Box(left + i * BOX_SPACING, left + i * BOX_SPACING + BOX_WIDTH / 2, leaf));
      int next = blocks.indexOf(leaf.rightSibling());
      int previous = blocks.indexOf(leaf.leftSibling());
      if (next >= 0) {
        arrows.add(
            new Arrow(
                formatArrowPath(
                    left + i * BOX_SPACING + BOX_WIDTH - 22,
                    left + next * BOX_SPACING + 22,
                    TOP,
                    -1,
                    width),
                leaves.get(next).leftSibling() != leaf.block()));
      }
      if (previous >= 0) {
        arrows.add(
            new Arrow(
                formatArrowPath(
                    left + i * BOX_SPACING + 22,
                    left + previous * BOX_SPACING + BOX_WIDTH - 22,
                    BOTTOM,
                    1,
                    width),
                leaves.get(previous).rightSibling() != leaf.block()));
      }
    }
    String rangeLabel =
        count == leaves.size()
            ? ""
            : "leaves " + (firstIndex + 1) + " to " + (firstIndex + count) + " of " + leaves.size();
    return new TreeView(tree.name(), width, rangeLabel, boxes, arrows);
  }

  /**
   * Returns the SVG path of an arrow. An arrow whose target is outside the image ends at the edge.
   */
  private static String formatArrowPath(int from, int target, int y, int direction, int width) {
    int to = Math.max(4, Math.min(width - 4, target));
    int curveHeight = direction * Math.min(46, 14 + Math.abs(to - from) / 5);
    int tip = y + 2 * direction;
    return "M"
        + from
        + " "
        + y
        + "C"
        + from
        + " "
        + (y + curveHeight)
        + " "
        + to
        + " "
        + (y + curveHeight)
        + " "
        + to
        + " "
        + tip
        + "m-4 "
        + 6 * direction
        + "L"
        + to
        + " "
        + tip
        + "l4 "
        + 6 * direction;
  }
}
