package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import walsim.engine.ControlFile;
import walsim.primary.Primary;

class MaxWalSizeTest {
  private static final long SEGMENT_SIZE = 16 << 20;

  @Test
  void checkpointStartsWheneverMaxWalSizeHasBeenWritten() {
    try (TestNode node = TestNode.startPrimary("max_wal_size=40MB")) {
      for (int round = 1; round <= 2; round++) {
        long previousRedoLsn = readRedoLsn(node);
        completeSegment(node);
        assertThat(readRedoLsn(node)).isEqualTo(previousRedoLsn);

        completeSegment(node);
        node.waitUntil(() -> readRedoLsn(node) != previousRedoLsn);

        assertThat((readRedoLsn(node) - Primary.FIRST_LSN) / SEGMENT_SIZE).isEqualTo(2L * round);
      }
    }
  }

  private static void completeSegment(TestNode node) {
    node.primary().checkpointer().logStandbySnapshot();
    node.primary().wal().switchSegment();
  }

  private static long readRedoLsn(TestNode node) {
    return ControlFile.read(node.disk, "node").checkpoint().redoLsn();
  }
}
