package walsim.logical.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static walsim.logical.protocol.LogicalMessage.RowOperation.DELETE;
import static walsim.logical.protocol.LogicalMessage.RowOperation.UPDATE;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlState;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.OutputPlugin;
import walsim.engine.tuple.Attribute;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.wal.MalformedWalException;

/**
 * Tests the round trip of messages through bytes. PgOutputTest compares the bytes with a real
 * server's.
 */
class MessageCodecTest {
  private static final TupleDescriptor COLUMNS =
      TupleDescriptor.of(Attribute.of("id", DataTypes.INT8), Attribute.of("note", DataTypes.TEXT));

  private static TupleData createRow(long id, String note) {
    Datum[] values = {
      Datum.ofLong(id, Long.BYTES), note == null ? null : Datum.of(note.getBytes(UTF_8))
    };
    return new TupleDataEncoder().encode(COLUMNS, values);
  }

  @Provide
  Arbitrary<List<LogicalMessage>> messages() {
    Arbitrary<String> texts = Arbitraries.strings().withCharRange('\1', '\u07FF').ofMaxLength(20);
    return Combinators.combine(
            Arbitraries.longs(),
            Arbitraries.longs(),
            Arbitraries.integers(),
            texts,
            Arbitraries.of(true, false))
        .as((a, b, n, text, flag) ->
            List.of(
                new LogicalMessage.Begin(a, b, n),
                LogicalMessage.Relation.of(Table.ofKeyValue(text, n, 1)),
                LogicalMessage.RowChange.ofInsert(n, createRow(a, text)),
                new LogicalMessage.RowChange(UPDATE, n, null, false, createRow(b, null)),
                new LogicalMessage.RowChange(UPDATE, n, createRow(a, ""), flag, createRow(b, text)),
                new LogicalMessage.RowChange(DELETE, n, createRow(a, null), flag, null),
                new LogicalMessage.Truncate(n),
                new LogicalMessage.Commit(a, b, n),
                new LogicalMessage.Prepared(
                    LogicalMessage.TwoPhaseStep.BEGIN_PREPARE, a, b, 1, n, text),
                new LogicalMessage.Prepared(LogicalMessage.TwoPhaseStep.PREPARE, a, b, 2, n, text),
                new LogicalMessage.Prepared(
                    LogicalMessage.TwoPhaseStep.COMMIT_PREPARED, a, b, 3, n, text),
                new LogicalMessage.RollbackPrepared(a, b, 4, 5, n, text),
                new LogicalMessage.Keepalive(a),
                new LogicalMessage.Feedback(b),
                new LogicalMessage.ListTables(List.of(text, "other")),
                new LogicalMessage.CreateSlot(text, flag, !flag),
                new LogicalMessage.AlterSlot(text, flag),
                new LogicalMessage.ListFailoverSlots(text),
                new LogicalMessage.CopyTable("slot", text, true),
                new LogicalMessage.EndCopy(),
                new LogicalMessage.DropSlot(text),
                new LogicalMessage.StartStream(text, a, flag, List.of(text)),
                new LogicalMessage.Done(a),
                new LogicalMessage.Failure(SqlState.OBJECT_IN_USE, text)));
  }

  @Property(seed = "1", tries = 200)
  void everyMessageTypeRoundTrips(@ForAll("messages") List<LogicalMessage> messages) {
    var writer = new MessageWriter();
    messages.forEach(writer::write);

    assertThat(MessageReader.read(writer.getBuffer().toArray())).isEqualTo(messages);
  }

  @Property(seed = "1", tries = 300)
  void corruptedBytesCauseOnlyMalformedWalException(
      @ForAll("messages") List<LogicalMessage> messages, @ForAll long seed) {
    var writer = new MessageWriter();
    var restart = new LogicalSlot.RestartPoint(1, 2, new int[] {3});
    writer.write(
        new LogicalMessage.FailoverSlot(
            new LogicalSlot("slot", restart, 4, 5, null, OutputPlugin.PGOUTPUT, true, false)));
    messages.forEach(writer::write);
    var random = new Random(seed);

    for (int round = 0; round < 20; round++) {
      byte[] bytes = writer.getBuffer().toArray();
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      byte[] input = Arrays.copyOf(bytes, random.nextInt(bytes.length + 1));

      assertThat(
              catchThrowable(() -> assertThat(MessageReader.read(input).toString()).isNotEmpty()))
          .satisfiesAnyOf(
              error -> assertThat(error).isNull(),
              error -> assertThat(error).isInstanceOf(MalformedWalException.class));
    }
  }
}
