package walsim.engine.xact;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.xact.CommitLog.Status;
import walsim.wal.Xids;

class CommitLogTest {
  private final Disk disk = new OverlayDisk(null);
  private final CommitLog log = new CommitLog(new SingleThreadedRuntime(), disk);

  @AfterEach
  void closeDisk() {
    disk.close();
  }

  @Test
  void outcomesMatchModelBeforeAndAfterRestart() {
    var random = new Random(1);
    var model = new HashMap<Integer, Status>();
    for (int boundary : new int[] {0, 1 << 15, 1 << 20, 1 << 21, Integer.MIN_VALUE}) {
      for (int xid :
          IntStream.range(-50, 50).map(i -> boundary + i).filter(Xids::isNormal).toArray()) {
        Status status = List.of(Status.values()).get(random.nextInt(3));
        model.put(xid, status);
        if (status != Status.UNFINISHED) {
          log.recordOutcome(
              TransactionStateFixture.createEndRecord(status == Status.COMMITTED, List.of(xid)));
        }
      }
    }
    log.flush(() -> {});

    for (CommitLog reader : List.of(log, new CommitLog(new SingleThreadedRuntime(), disk))) {
      model.forEach((xid, status) -> assertThat(reader.getStatus(xid)).isEqualTo(status));
    }
    assertThat(disk.list("pg_xact"))
        .containsExactly("0000", "0001", "0002", "07FF", "0800", "0FFF");
  }

  @Test
  void fileHasTwoBitsPerXidAndIsWrittenAfterTheWal() {
    log.recordOutcome(TransactionStateFixture.createEndRecord(true, List.of(1000, 1003)));
    log.recordOutcome(TransactionStateFixture.createEndRecord(false, List.of(1001)));
    var sizesAtBarrier = new ArrayList<Long>();
    log.flush(() -> sizesAtBarrier.add(disk.size("pg_xact/0000")));

    assertThat(sizesAtBarrier).containsExactly(-1L);
    assertThat(disk.readAll("pg_xact/0000")[250]).isEqualTo((byte) 0b01_00_10_01);
  }

  @Test
  void outcomeSetDuringAFlushIsWrittenByTheNextFlush() {
    log.recordOutcome(TransactionStateFixture.createEndRecord(true, List.of(1000)));
    log.flush(
        () -> log.recordOutcome(TransactionStateFixture.createEndRecord(true, List.of(1001))));
    assertThat(new CommitLog(new SingleThreadedRuntime(), disk).isCommitted(1001)).isFalse();

    log.flush(() -> {});
    assertThat(new CommitLog(new SingleThreadedRuntime(), disk).isCommitted(1001)).isTrue();
  }

  @Test
  void zeroingAPageClearsThePreviousEpoch() {
    log.recordOutcome(TransactionStateFixture.createEndRecord(true, List.of(32_767, 32_768)));
    log.zeroPage(1);

    assertThat(Stream.of(32_767, 32_768).map(log::getStatus))
        .containsExactly(Status.COMMITTED, Status.UNFINISHED);
  }
}
