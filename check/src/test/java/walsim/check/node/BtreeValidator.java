package walsim.check.node;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import walsim.engine.catalog.Table;
import walsim.engine.page.BtreePage;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.LinePointer;
import walsim.engine.page.Page;
import walsim.engine.page.Tid;
import walsim.engine.scan.HotChain;
import walsim.engine.settings.Setting;

/** Checks an index without concurrent writers, as amcheck's bt_index_parent_check does. */
final class BtreeValidator {
  private record Position(long key, long tid) {
    static final Position FIRST = new Position(Long.MIN_VALUE, Tid.NONE);
    static final Position LAST = new Position(Long.MAX_VALUE, Tid.MAX);

    static Position of(IndexTuple tuple) {
      return new Position(tuple.key(), tuple.heapTid());
    }

    boolean isBefore(Position other) {
      return key != other.key ? key < other.key : tid < other.tid;
    }
  }

  private final Table table;
  private final long maxKeys;
  private final List<BtreePage> pages;
  private final List<Page> heap;

  /** For each level, the blocks that a search can reach, in key order. */
  private final Map<Integer, List<Integer>> levels = new TreeMap<>();

  private BtreeValidator(TestNode node, Table table) {
    this.table = table;
    this.maxKeys = node.engine().settings().get(Setting.MAX_KEYS_PER_PAGE);
    this.pages =
        node.copyPages(table.getPrimaryKey().locator()).stream().map(BtreePage::new).toList();
    this.heap = node.copyPages(table.heapLocator());
  }

  /** Fails unless every table's index is valid. */
  static List<BtreeValidator> validateIndexes(TestNode node) {
    return node.listTables().stream()
        .map(table -> new BtreeValidator(node, table).validateIndex())
        .toList();
  }

  private BtreeValidator validateIndex() {
    int root = pages.get(BtreePage.META_BLOCK).rootBlock();
    checkSubtree(root, pages.get(root).level(), Position.FIRST, Position.LAST);
    Set<Integer> pendingDeletion = findBlocksPendingDeletion();
    var linked = new HashSet<Integer>();
    levels.forEach((_, reachable) -> {
      List<Integer> chain = listLevelBlocks(reachable.get(0));
      linked.addAll(chain);
      chain.removeAll(pendingDeletion);
      assertCondition(
          chain.equals(reachable), reachable.get(0), "has other siblings than downlinks");
    });
    for (int block = 1; block < pages.size(); block++) {
      BtreePage page = pages.get(block);
      assertCondition(
          linked.contains(block) != (page.isDeleted() || page.page().isNew()),
          block,
          "must be either linked or free");
    }
    return this;
  }

  int computeHeight() {
    return levels.size();
  }

  boolean hasIncompleteSplit() {
    return pages.stream().anyMatch(BtreePage::hasIncompleteSplit);
  }

  boolean hasHalfDeadPage() {
    return pages.stream().anyMatch(BtreePage::isHalfDead);
  }

  /** A downlink covers its page and, while that is marked as split, the right sibling too. */
  private void checkSubtree(int block, int level, Position low, Position high) {
    BtreePage page = pages.get(block);
    assertCondition(
        !page.isIgnored() && page.level() == level && page.isLeaf() == (level == 0),
        block,
        "does not belong under its downlink");
    assertCondition(page.lastOffset() - page.firstOffset() < maxKeys, block, "has too many keys");
    levels.computeIfAbsent(level, _ -> new ArrayList<>()).add(block);
    Position end =
        page.isRightmost() ? Position.LAST : Position.of(page.getTuple(BtreePage.HIGH_KEY));
    Position last = low;
    for (int offset = page.firstOffset(); offset <= page.lastOffset(); offset++) {
      Position next =
          page.isLeaf()
              ? Position.of(page.getTuple(offset))
              : offset < page.lastOffset() ? Position.of(page.getTuple(offset + 1)) : end;
      assertCondition(last.isBefore(next) && !end.isBefore(next), block, "has keys out of order");
      if (page.isLeaf()) {
        assertCondition(
            pointsToMatchingRow(next), block, "has an entry without a heap tuple of its key");
      } else {
        checkSubtree(page.getTuple(offset).link(), level - 1, last, next);
      }
      last = next;
    }
    if (page.hasIncompleteSplit()) {
      checkSubtree(page.rightSibling(), level, end, high);
    } else {
      assertCondition(end.equals(high), block, "has another high key than its parent says");
    }
  }

  private boolean pointsToMatchingRow(Position entry) {
    Page page = heap.get(Tid.block(entry.tid));
    int root = Tid.offset(entry.tid);
    int first = HotChain.findFirstVersion(page, root);
    return first == HotChain.END
        ? root <= page.maxOffset() && page.getLinePointer(root) == LinePointer.DEAD
        : HeapTuple.of(page, first).getColumn(0) == entry.key;
  }

  /** The half-dead leaves, and the parents that are to be unlinked before each. */
  private Set<Integer> findBlocksPendingDeletion() {
    var pendingDeletion = new HashSet<Integer>();
    for (int leaf = 1; leaf < pages.size(); leaf++) {
      if (pages.get(leaf).isHalfDead()) {
        pendingDeletion.add(leaf);
        int block = pages.get(leaf).getTuple(BtreePage.HIGH_KEY).link();
        while (block != BtreePage.NO_PARENT && block != leaf) {
          BtreePage parent = pages.get(block);
          assertCondition(
              pendingDeletion.add(block) && parent.firstOffset() == parent.lastOffset(),
              block,
              "dies with more than one child");
          block = parent.getTuple(parent.firstOffset()).link();
        }
      }
    }
    return pendingDeletion;
  }

  /** Returns all blocks on the level of a page, by following the sibling links. */
  private List<Integer> listLevelBlocks(int member) {
    int block = member;
    while (!pages.get(block).isLeftmost()) {
      int left = pages.get(block).leftSibling();
      assertCondition(
          pages.get(left).rightSibling() == block,
          block,
          "is not its left sibling's right sibling");
      block = left;
    }
    var chain = new ArrayList<Integer>();
    for (int left = BtreePage.NONE;
        block != BtreePage.NONE;
        block = pages.get(block).rightSibling()) {
      assertCondition(pages.get(block).leftSibling() == left, block, "has a wrong left link");
      chain.add(block);
      left = block;
    }
    return chain;
  }

  private void assertCondition(boolean condition, int block, String failureMessage) {
    if (!condition) {
      throw new AssertionError(
          "block " + block + " of " + table.getPrimaryKey().name() + " " + failureMessage);
    }
  }
}
