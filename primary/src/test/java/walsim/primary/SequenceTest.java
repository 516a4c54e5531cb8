package walsim.primary;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.catalog.Sequence;
import walsim.engine.type.DataTypes;
import walsim.wal.RecordType;

/** The values of sequences, and how far ahead their records are. */
class SequenceTest extends TableFixture {
  /** The locator and the tuple header before last_value. */
  private static final int LAST_VALUE_POSITION = 12 + 24;

  @BeforeEach
  void start() {
    startPrimary();
  }

  private void createSequence(String name, Sequence.Options options) {
    session.runQuery(
        transaction -> sql.sequenceCommands().createSequence(transaction, name, options));
  }

  private long getNextValue(String name) {
    return session.runQuery(transaction ->
        sql.sequenceCommands().getNextValue(transaction, transaction.openSequence(name)));
  }

  private long[] getNextValues(String name, int count) {
    return LongStream.generate(() -> getNextValue(name)).limit(count).toArray();
  }

  @Test
  void recordCovers33ValuesAndTheFirstCallAfterACheckpointLogsAgain() {
    createSequence("s", Sequence.Options.of(DataTypes.INT8));
    List<Long> logged =
        collectRecords(
            record -> record.main().skip(LAST_VALUE_POSITION).readInt64(), RecordType.SEQUENCE_LOG);

    assertThat(getNextValues("s", 35)).isEqualTo(LongStream.rangeClosed(1, 35).toArray());
    primary.checkpointer().createOnlineCheckpoint();
    assertThat(getNextValue("s")).isEqualTo(36);

    assertThat(logged).containsExactly(33L, 66L, 68L);
  }

  @Test
  void sequenceStopsOrCyclesAtItsBoundWithoutOverflow() {
    long max = Long.MAX_VALUE;
    createSequence("up", new Sequence.Options(DataTypes.INT8, -max, max, -max, max, false));
    createSequence("down", new Sequence.Options(DataTypes.INT2, 4, -2, 1, 5, true));

    assertThat(getNextValues("up", 3)).containsExactly(-max, 0, max);
    assertFails("2200H", () -> getNextValue("up"));
    assertThat(getNextValues("down", 6)).containsExactly(4, 2, 5, 3, 1, 5);
  }
}
