package walsim.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.page.BtreePage;
import walsim.engine.page.Page;
import walsim.engine.scan.KeyRange;
import walsim.wal.Bytes;
import walsim.wal.RecordType;

class BtreeSiblingLinkCheckTest extends CheckFixture {
  /** Ascending inserts put the first leaf in block 1, and the second in block 2. */
  private static final int FIRST_LEAF = 1;

  private static final int SECOND_LEAF = 2;
  private static final int LEFT_LINK = Page.SIZE - BtreePage.SPECIAL_SIZE;
  private static final int RIGHT_LINK = LEFT_LINK + 4;

  private final BtreeSiblingLinkCheck check = createLinkCheck();

  @BeforeEach
  void buildIndex() {
    sql.insert("t", new KeyRange(1, 60), 0);
    observeRecords(RecordType.BTREE_INSERT_LEAF);
  }

  private void observeRecords(RecordType type) {
    node.forEachRecord(record -> {
      if (record.type() == type) {
        check.observeRecord(record);
      }
    });
  }

  private void corruptLink(int block, int link, int target) {
    node.corruptPage(
        table.getPrimaryKey().locator(), block, page -> Bytes.putInt32(page.bytes(), link, target));
  }

  @Test
  void validLinksPassAndAreCounted() {
    check.checkAllIndexes();
    check.checkRandomIndex(new Random(1));
    assertThat(listFailedChecks()).isEmpty();
    assertThat(counts.getBackwardCount()).isEqualTo(2);
  }

  @Test
  void rightLinkThatSkipsLivePageIsViolation() {
    corruptLink(FIRST_LEAF, RIGHT_LINK, BtreePage.NONE);
    check.checkRandomIndex(new Random(1));
    assertThat(listFailedChecks()).containsExactly("btree-links-hold");
    assertThat(violations.list().get(0).message())
        .startsWith("could not find left sibling of block 2");
  }

  @Test
  void leftLinkToInternalPageIsViolation() {
    int firstRoot = 3;
    corruptLink(SECOND_LEAF, LEFT_LINK, firstRoot);
    corruptLink(firstRoot, RIGHT_LINK, SECOND_LEAF);
    check.checkAllIndexes();
    assertThat(listFailedChecks()).containsExactly("btree-links-hold");
    assertThat(violations.list().get(0).message())
        .endsWith("reach a non-leaf page or form a cycle at block 3");
  }

  @Test
  void traversalEndsWithoutViolationAtUninitializedPage() {
    node.corruptPage(
        table.getPrimaryKey().locator(), FIRST_LEAF, page -> Arrays.fill(page.bytes(), (byte) 0));
    check.checkAllIndexes();
    assertThat(listFailedChecks()).isEmpty();
    assertThat(counts.getBackwardCount()).isOne();
  }

  @Test
  void traversalConcurrentWithPageRemovalIsIgnored() {
    corruptLink(FIRST_LEAF, RIGHT_LINK, BtreePage.NONE);
    // The check draws a random index after it has read the removal count.
    check.checkRandomIndex(() -> {
      observeRecords(RecordType.COMMIT);
      return 0;
    });
    assertThat(listFailedChecks()).isEmpty();
    assertThat(counts.getBackwardCount()).isZero();
  }
}
