package walsim.logical.protocol;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.catalog.ReplicaIdentity;
import walsim.engine.error.SqlState;
import walsim.engine.replication.LogicalSlot;
import walsim.wal.ByteReader;
import walsim.wal.MalformedWalException;

/**
 * Decodes the output of {@link MessageWriter}, and that of pgoutput in text format without streamed
 * transactions. Invalid bytes cause {@link MalformedWalException}.
 */
public final class MessageReader {
  private final ByteReader in;

  private MessageReader(byte[] bytes) {
    this.in = new ByteReader(bytes);
  }

  /** Decodes all messages in {@code bytes}. Origin messages are skipped. */
  public static List<LogicalMessage> read(byte[] bytes) {
    var reader = new MessageReader(bytes);
    var messages = new ArrayList<LogicalMessage>();
    while (reader.in.remaining() > 0) {
      int tag = reader.in.readUint8();
      if (tag == 'O') {
        reader.in.skip(Long.BYTES).readString();
      } else if (tag == 'T') {
        reader.readTruncates(messages);
      } else {
        messages.add(reader.readMessage(tag));
      }
    }
    return messages;
  }

  private LogicalMessage readMessage(int tag) {
    return switch (tag) {
      case 'B' -> new LogicalMessage.Begin(readInt64(), readInt64(), readInt32());
      case 'C' -> new LogicalMessage.Commit(skip(1).readInt64(), readInt64(), readInt64());
      case 'R' -> readRelation();
      case 'I' -> readRowChange(LogicalMessage.RowOperation.INSERT);
      case 'U' -> readRowChange(LogicalMessage.RowOperation.UPDATE);
      case 'D' -> readRowChange(LogicalMessage.RowOperation.DELETE);
      case 'b' -> readPrepared(LogicalMessage.TwoPhaseStep.BEGIN_PREPARE);
      case 'P' -> skip(1).readPrepared(LogicalMessage.TwoPhaseStep.PREPARE);
      case 'K' -> skip(1).readPrepared(LogicalMessage.TwoPhaseStep.COMMIT_PREPARED);
      case 'r' ->
          new LogicalMessage.RollbackPrepared(
              skip(1).readInt64(),
              readInt64(),
              readInt64(),
              readInt64(),
              readInt32(),
              in.readString());
      case '0' -> new LogicalMessage.Keepalive(readInt64());
      case '1' -> new LogicalMessage.Feedback(readInt64());
      case '2' -> new LogicalMessage.ListTables(readStringList());
      case '3' ->
          new LogicalMessage.CreateSlot(in.readString(), in.readBoolean(), in.readBoolean());
      case '9' -> new LogicalMessage.AlterSlot(in.readString(), in.readBoolean());
      case '?' -> new LogicalMessage.ListFailoverSlots(in.readString());
      case '=' -> readFailoverSlot();
      case '4' -> new LogicalMessage.CopyTable(in.readString(), in.readString(), in.readBoolean());
      case '.' -> new LogicalMessage.EndCopy();
      case '5' -> new LogicalMessage.DropSlot(in.readString());
      case '6' ->
          new LogicalMessage.StartStream(
              in.readString(), readInt64(), in.readBoolean(), readStringList());
      case '7' -> new LogicalMessage.Done(readInt64());
      case '8' -> new LogicalMessage.Failure(readSqlState(), in.readString());
      default -> throw new MalformedWalException("unknown logical replication message type " + tag);
    };
  }

  private LogicalMessage readFailoverSlot() {
    String name = in.readString();
    ByteReader state = in.slice(readInt32());
    return new LogicalMessage.FailoverSlot(LogicalSlot.read(name, state.readInt64(), state));
  }

  private SqlState readSqlState() {
    try {
      return SqlState.ofLabel(in.readString());
    } catch (IllegalArgumentException error) {
      throw new MalformedWalException(String.valueOf(error.getMessage()));
    }
  }

  private LogicalMessage readPrepared(LogicalMessage.TwoPhaseStep step) {
    return new LogicalMessage.Prepared(
        step, readInt64(), readInt64(), readInt64(), readInt32(), in.readString());
  }

  /** Adds one message for each table that a Truncate message names. */
  private void readTruncates(List<LogicalMessage> messages) {
    int tableCount = readInt32();
    in.skip(1);
    messages.addAll(in.readList(tableCount, _ -> new LogicalMessage.Truncate(readInt32())));
  }

  /** Skips the schema, which is the same for every table. */
  private LogicalMessage readRelation() {
    int oid = readInt32();
    in.readString();
    return new LogicalMessage.Relation(
        oid,
        in.readString(),
        readReplicaIdentity(),
        in.readList(TupleData.readColumnCount(in), _ -> readRelationColumn()));
  }

  private ReplicaIdentity readReplicaIdentity() {
    int code = in.readUint8();
    for (ReplicaIdentity identity : ReplicaIdentity.values()) {
      if (identity.code() == code) {
        return identity;
      }
    }
    throw new MalformedWalException("unknown replica identity " + code);
  }

  private LogicalMessage.RelationColumn readRelationColumn() {
    boolean isKey = in.readBoolean();
    return new LogicalMessage.RelationColumn(in.readString(), readInt32(), readInt32(), isKey);
  }

  private LogicalMessage readRowChange(LogicalMessage.RowOperation operation) {
    int relation = readInt32();
    int tag = in.readUint8();
    boolean hasFullOldRow = tag == 'O';
    TupleData oldRow = null;
    if (operation != LogicalMessage.RowOperation.INSERT && (hasFullOldRow || tag == 'K')) {
      oldRow = TupleData.read(in);
      if (operation == LogicalMessage.RowOperation.DELETE) {
        return new LogicalMessage.RowChange(operation, relation, oldRow, hasFullOldRow, null);
      }
      tag = in.readUint8();
    }
    if (tag != 'N' || operation == LogicalMessage.RowOperation.DELETE) {
      throw new MalformedWalException(
          "unexpected row tag " + tag + " in a logical replication " + operation.label());
    }
    return new LogicalMessage.RowChange(
        operation, relation, oldRow, hasFullOldRow, TupleData.read(in));
  }

  private List<String> readStringList() {
    return in.readList(readInt32(), ByteReader::readString);
  }

  private MessageReader skip(int count) {
    in.skip(count);
    return this;
  }

  private int readInt32() {
    return Integer.reverseBytes(in.readInt32());
  }

  private long readInt64() {
    return Long.reverseBytes(in.readInt64());
  }
}
