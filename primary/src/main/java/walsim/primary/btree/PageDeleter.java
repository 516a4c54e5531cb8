package walsim.primary.btree;

import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.Buffer;
import walsim.engine.page.BtreePage;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.scan.BtreeReader;
import walsim.primary.log.PageChange;
import walsim.wal.record.BtreeRecords;

/**
 * Deletes an empty leaf, and the chain of parents that have no other child (_bt_pagedel).
 *
 * <ol>
 *   <li>One record removes the downlink to the top of that chain and marks the leaf half-dead. The
 *       key range now belongs to the right sibling.
 *   <li>One record for each page, from the top down, unlinks it from its siblings.
 * </ol>
 *
 * <p>A deleted page keeps its links until no scan can still hold a link to it. Only one vacuum runs
 * on an index, so there is no concurrent deletion.
 */
final class PageDeleter {
  private final Btree tree;
  private final BtreeInserter inserter;

  PageDeleter(Btree tree) {
    this.tree = tree;
    this.inserter = new BtreeInserter(tree);
  }

  /**
   * Deletes {@code leaf} if it is deletable, or completes the deletion if it is half-dead. No pin
   * or content lock is held on entry or exit.
   */
  void deleteLeaf(int leaf) {
    if (tree.inspectPage(leaf, PageDeleter::isDeletable)) {
      markHalfDead(leaf);
    }
    while (tree.inspectPage(leaf, BtreePage::isHalfDead)) {
      tree.engine().runtime().reachInjectionPoint(InjectionPoint.BTREE_PAGE_HALF_DEAD);
      unlinkTopPage(leaf);
    }
  }

  static boolean isDeletable(BtreePage page) {
    return page.isLeaf()
        && page.isEmpty()
        && !page.isRightmost()
        && !page.isIgnored()
        && !page.hasIncompleteSplit();
  }

  private void markHalfDead(int block) {
    byte[] highKey = tree.inspectPage(block, page -> page.page().copyItem(BtreePage.HIGH_KEY));
    // The descent also completes any split that would have left the leaf without a downlink.
    BtreeInserter.LeafSearchResult descent = inserter.descendToHighKey(highKey);
    Buffer leaf = descent.leaf();
    BtreePage page = BtreeReader.asBtreePage(leaf);
    if (leaf.block() == block
        && isDeletable(page)
        && !tree.inspectPage(page.rightSibling(), BtreePage::isHalfDead)) {
      detachSubtree(leaf, descent.ancestors());
    }
    leaf.unlockExclusiveAndUnpin();
  }

  /**
   * Ascends until a parent has a next child to inherit the key range, and removes the downlink
   * there. A parent's last child is deletable only if it is the only child. {@code leaf} is pinned
   * and locked exclusively on entry and exit.
   */
  private void detachSubtree(Buffer leaf, @Nullable BtreeStack ancestors) {
    BtreePage page = BtreeReader.asBtreePage(leaf);
    int top = leaf.block();
    int topRight = page.rightSibling();
    BtreeInserter.Downlink link = inserter.findDownlink(top, 0, ancestors);
    while (link != null) {
      BtreePage parent = BtreeReader.asBtreePage(link.parent());
      if (link.offset() < parent.lastOffset()
          && parent.getTuple(link.offset() + 1).link() == topRight) {
        int topParent = top == leaf.block() ? BtreePage.NO_PARENT : top;
        tree.beginPageChange(
                new BtreeRecords.HalfDead(
                        link.offset(),
                        leaf.block(),
                        page.leftSibling(),
                        page.rightSibling(),
                        topParent)
                    .toRecord())
            .registerNewPage(BtreeRecords.HalfDead.LEAF, leaf)
            .registerPage(BtreeRecords.HalfDead.PARENT, link.parent())
            .apply();
        link.parent().unlockExclusiveAndUnpin();
        return;
      }
      boolean ascend = parent.firstOffset() == parent.lastOffset() && !parent.isRightmost();
      int level = parent.level();
      top = link.parent().block();
      topRight = parent.rightSibling();
      link.parent().unlockExclusiveAndUnpin();
      link = ascend ? inserter.findDownlink(top, level, link.parentStack()) : null;
    }
  }

  /**
   * Unlinks the highest remaining page of a half-dead leaf's chain; the leaf itself is the last.
   * Locks the leaf, the left sibling, the target and the right sibling, in that order, before it
   * releases any, so that no scan observes a partial unlink.
   */
  private void unlinkTopPage(int leafBlock) {
    int topParent = tree.inspectPage(leafBlock, page -> page.getTuple(BtreePage.HIGH_KEY).link());
    int targetBlock = topParent == BtreePage.NO_PARENT ? leafBlock : topParent;
    int leftHint = tree.inspectPage(targetBlock, BtreePage::leftSibling);

    Buffer leaf = targetBlock == leafBlock ? null : tree.pinAndLockExclusive(leafBlock);
    Buffer left = lockLeftSibling(leftHint, targetBlock);
    Buffer target = tree.pinAndLockExclusive(targetBlock);
    BtreePage page = BtreeReader.asBtreePage(target);
    Buffer right = tree.pinAndLockExclusive(page.rightSibling());

    BtreePage leafPage = leaf == null ? page : BtreeReader.asBtreePage(leaf);
    int child = leaf == null ? leafBlock : page.getTuple(page.firstOffset()).link();
    var unlink =
        new BtreeRecords.Unlink(
            page.leftSibling(),
            page.rightSibling(),
            page.level(),
            tree.engine().procArray().nextXid(),
            leafPage.leftSibling(),
            leafPage.rightSibling(),
            child == leafBlock ? BtreePage.NO_PARENT : child);
    PageChange change =
        tree.beginPageChange(unlink.toRecord())
            .registerNewPage(BtreeRecords.Unlink.TARGET, target)
            .registerPage(BtreeRecords.Unlink.LEFT, left)
            .registerPage(BtreeRecords.Unlink.RIGHT, right);
    (leaf == null ? change : change.registerNewPage(BtreeRecords.Unlink.LEAF, leaf)).apply();
    Stream.of(right, target, left, leaf)
        .filter(Objects::nonNull)
        .forEach(Buffer::unlockExclusiveAndUnpin);
  }

  /**
   * Locks the left sibling of {@code target} exclusively, or returns null if there is none. Moves
   * right from {@code hint}, because that page may have split since the left link was read.
   */
  private @Nullable Buffer lockLeftSibling(int hint, int target) {
    if (hint == BtreePage.NONE) {
      return null;
    }
    Buffer left = tree.pinAndLockExclusive(hint);
    while (BtreeReader.asBtreePage(left).rightSibling() != target) {
      int next = BtreeReader.asBtreePage(left).rightSibling();
      left.unlockExclusiveAndUnpin();
      if (next == BtreePage.NONE) {
        throw tree.createCorruptionError("no left sibling of block " + target);
      }
      left = tree.pinAndLockExclusive(next);
    }
    return left;
  }
}
