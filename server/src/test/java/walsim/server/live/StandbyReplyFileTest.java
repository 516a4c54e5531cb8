package walsim.server.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.engine.replication.SlotAdmission;
import walsim.engine.replication.StandbyReply;
import walsim.engine.replication.StandbyStatus;

class StandbyReplyFileTest {
  private static final Instant NOW = Instant.parse("2027-01-01T00:00:00Z");
  private static final StandbyReply REPLY =
      new StandbyReply(30, 20, 10, new StandbyReply.Feedback(0xFFFF_FFF0, 7));

  private StandbyReplyFile.Handle handle;
  private StandbyReplyFile standbyEnd;
  private StandbyReplyFile upstreamEnd;

  @BeforeEach
  void createFile(@TempDir Path upstream) {
    handle = StandbyReplyFile.create(new NodeDirectory(upstream));
    standbyEnd = handle.replyFile();
    upstreamEnd = StandbyReplyFile.open(handle.path()).orElseThrow();
  }

  @AfterEach
  void releaseFile() {
    handle.release();
  }

  @Test
  void upstreamSeesAStandbyFromItsFirstReplyUntilItsHeartbeatStops() {
    assertThat(upstreamEnd.read("f", null, NOW)).isNull();

    standbyEnd.beginConnection("n".repeat(70), "slot", REPLY, NOW);

    assertThat(upstreamEnd.read("f", null, NOW).status())
        .isEqualTo(new StandbyStatus("f/1", "n".repeat(63), "slot", REPLY));
    assertThat(upstreamEnd.read("f", null, NOW.plusSeconds(5))).isNull();
  }

  @Test
  void admissionAppliesOnlyToTheConnectionThatAskedForIt() {
    var refusal = new SlotAdmission(SlotAdmission.Outcome.ACTIVE, 4711);
    standbyEnd.beginConnection("a", "first", StandbyReply.NONE, NOW);
    StandbyReplyFile.Reading first = upstreamEnd.read("f", null, NOW);
    upstreamEnd.writeAdmission(first.generation(), refusal);
    assertThat(standbyEnd.readAdmission()).isEqualTo(refusal);

    standbyEnd.beginConnection("a", "second", StandbyReply.NONE, NOW);

    assertThat(standbyEnd.readAdmission()).isEqualTo(SlotAdmission.PENDING);
    assertThat(upstreamEnd.read("f", first, NOW).status())
        .isEqualTo(new StandbyStatus("f/3", "a", "second", StandbyReply.NONE));
  }
}
