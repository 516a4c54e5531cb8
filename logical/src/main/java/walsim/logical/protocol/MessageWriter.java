package walsim.logical.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.wal.ByteWriter;

/**
 * Encodes messages into one buffer. Stream messages use pgoutput's protocol version 3 with values
 * as text. The tag of every other message is not a letter.
 */
public final class MessageWriter {
  private final ByteWriter out = new ByteWriter();

  /** Returns the buffer of encoded messages. */
  public ByteWriter getBuffer() {
    return out;
  }

  public void write(LogicalMessage message) {
    switch (message) {
      case LogicalMessage.RowChange row -> writeRowChange(row);
      case LogicalMessage.Begin begin ->
          writeByte('B')
              .writeInt64(begin.commitLsn())
              .writeInt64(begin.time())
              .writeInt32(begin.xid());
      case LogicalMessage.Commit commit ->
          writeByte('C')
              .writeByte(0)
              .writeInt64(commit.lsn())
              .writeInt64(commit.endLsn())
              .writeInt64(commit.time());
      case LogicalMessage.Relation relation -> writeRelation(relation);
      case LogicalMessage.Truncate truncate ->
          writeByte('T').writeInt32(1).writeByte(0).writeInt32(truncate.relation());
      case LogicalMessage.Prepared step -> {
        switch (step.step()) {
          case BEGIN_PREPARE -> writeByte('b');
          case PREPARE -> writeByte('P').writeByte(0);
          case COMMIT_PREPARED -> writeByte('K').writeByte(0);
        }
        writeInt64(step.lsn())
            .writeInt64(step.endLsn())
            .writeInt64(step.time())
            .writeInt32(step.xid())
            .writeString(step.gid());
      }
      case LogicalMessage.RollbackPrepared rollback -> {
        writeByte('r')
            .writeByte(0)
            .writeInt64(rollback.prepareEndLsn())
            .writeInt64(rollback.endLsn());
        writeInt64(rollback.prepareTime())
            .writeInt64(rollback.time())
            .writeInt32(rollback.xid())
            .writeString(rollback.gid());
      }
      case LogicalMessage.Keepalive keepalive -> writeByte('0').writeInt64(keepalive.lsn());
      case LogicalMessage.Feedback feedback -> writeByte('1').writeInt64(feedback.lsn());
      case LogicalMessage.ListTables list -> writeByte('2').writeStringList(list.publications());
      case LogicalMessage.CreateSlot create ->
          writeByte('3')
              .writeString(create.slot())
              .writeByte(create.twoPhase() ? 1 : 0)
              .writeByte(create.failover() ? 1 : 0);
      case LogicalMessage.AlterSlot alter ->
          writeByte('9').writeString(alter.slot()).writeByte(alter.failover() ? 1 : 0);
      case LogicalMessage.ListFailoverSlots list -> writeByte('?').writeString(list.physicalSlot());
      case LogicalMessage.FailoverSlot remote -> {
        byte[] state = remote.slot().serialize().toArray();
        writeByte('=').writeString(remote.slot().name()).writeInt32(state.length);
        out.writeBytes(state);
      }
      case LogicalMessage.CopyTable copy ->
          writeByte('4')
              .writeString(copy.slot())
              .writeString(copy.table())
              .writeByte(copy.failover() ? 1 : 0);
      case LogicalMessage.EndCopy _ -> writeByte('.');
      case LogicalMessage.DropSlot drop -> writeByte('5').writeString(drop.slot());
      case LogicalMessage.StartStream start -> {
        writeByte('6')
            .writeString(start.slot())
            .writeInt64(start.lsn())
            .writeByte(start.twoPhase() ? 1 : 0);
        writeStringList(start.publications());
      }
      case LogicalMessage.Done done -> writeByte('7').writeInt64(done.lsn());
      case LogicalMessage.Failure failure ->
          writeByte('8').writeString(failure.state().label()).writeString(failure.text());
    }
  }

  private void writeRelation(LogicalMessage.Relation relation) {
    int columnCount = relation.columns().size();
    writeByte('R').writeInt32(relation.oid()).writeString("public").writeString(relation.name());
    writeByte(relation.identity().code())
        .writeByte(columnCount >> Byte.SIZE)
        .writeByte(columnCount);
    for (LogicalMessage.RelationColumn column : relation.columns()) {
      writeByte(column.isKey() ? 1 : 0).writeString(column.name());
      writeInt32(column.typeOid()).writeInt32(column.typeModifier());
    }
  }

  private void writeRowChange(LogicalMessage.RowChange change) {
    char tag =
        switch (change.operation()) {
          case INSERT -> 'I';
          case UPDATE -> 'U';
          case DELETE -> 'D';
        };
    writeByte(tag).writeInt32(change.relation());
    writeRow(change.hasFullOldRow() ? 'O' : 'K', change.oldRow());
    writeRow('N', change.newRow());
  }

  private void writeRow(char tag, @Nullable TupleData row) {
    if (row != null) {
      row.writeTo(out.writeUint8(tag));
    }
  }

  private void writeStringList(List<String> texts) {
    writeInt32(texts.size());
    texts.forEach(out::writeString);
  }

  private MessageWriter writeString(String text) {
    out.writeString(text);
    return this;
  }

  private MessageWriter writeByte(int value) {
    out.writeUint8(value);
    return this;
  }

  private MessageWriter writeInt32(int value) {
    out.writeInt32(Integer.reverseBytes(value));
    return this;
  }

  private MessageWriter writeInt64(long value) {
    out.writeInt64(Long.reverseBytes(value));
    return this;
  }
}
