package walsim.standby;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import walsim.wal.InputException;
import walsim.wal.TimelineHistory;

class UpstreamPositionTest {
  private static final TimelineHistory PROMOTED = TimelineHistory.FIRST.forkAt(0x2000);

  @Test
  void newTimelineIsFollowedUnlessReplayHasPassedItsSwitchPoint() {
    UpstreamPosition.requireCompatibleHistory(TimelineHistory.FIRST, PROMOTED, 0x2000, "upstream");
    assertThatThrownBy(() ->
            UpstreamPosition.requireCompatibleHistory(
                TimelineHistory.FIRST, PROMOTED, 0x2008, "upstream"))
        .isInstanceOf(InputException.class)
        .hasMessageEndingWith("timeline 1 at 0/2000, before current recovery point 0/2008");
  }

  @Test
  void divergedTimelineWithTheSameIdIsRejected() {
    assertThatThrownBy(() ->
            UpstreamPosition.requireCompatibleHistory(
                TimelineHistory.FIRST.forkAt(0x1000), PROMOTED, 0x1000, "upstream"))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("not a child of this node's timeline 2");
  }
}
