package walsim.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import walsim.check.clientlog.ClientLogEntry;
import walsim.check.clientlog.ClientLogReader;
import walsim.check.clientlog.ClientLogWriter;
import walsim.check.clientlog.RangeWrite;
import walsim.engine.Durability;
import walsim.engine.scan.KeyRange;
import walsim.wal.Lsn;
import walsim.wal.record.Checkpoint;

class ClientLogCompactorTest extends CheckFixture {
  private ClientLogReader openReader() {
    return new ClientLogReader(engine.disk(), "node");
  }

  private void compactLog(int oldestActiveXid) {
    String next = ClientLogWriter.createFirstFile(engine.disk(), 2, Lsn.MAX);
    var checkpoint =
        new Checkpoint(Lsn.NONE, 1, 1, engine.procArray().nextXid(), 0, 0, 0, oldestActiveXid);
    ClientLogCompactor.compactFiles(engine, openReader(), next, checkpoint, violations);
  }

  @Test
  void scansAreCheckedAgainstCompactedCommittedRows() {
    int committed = beginInsert(1, 2, 7);
    session.commit();
    node.getClientLog()
        .logOutcome(ClientLogEntry.Kind.COMMITTED, committed, Durability.LOCAL, List.of());
    int aborted = beginInsert(3, 3, 8);
    session.rollback();

    compactLog(aborted + 1);

    assertThat(openReader().snapshot().commitCount()).isOne();
    assertThat(openReader().snapshot().rows())
        .map(RangeWrite::ids)
        .containsExactly(KeyRange.of(1), KeyRange.of(2));
    QueryReader reader = createQueryReader();
    IntStream.range(0, 10).forEach(_ -> reader.scanRandomTable(session));
    assertThat(listFailedChecks()).isEmpty();

    sql.delete("t", KeyRange.of(2));
    IntStream.range(0, 10).forEach(_ -> reader.scanRandomTable(session));
    assertThat(listFailedChecks()).isNotEmpty();
  }

  @Test
  void transactionRunningAtCheckpointPreventsCompaction() {
    int running = beginInsert(1, 2, 7);
    session.commit();

    compactLog(running);

    assertThat(openReader().snapshot().nextFile()).isEmpty();
  }
}
