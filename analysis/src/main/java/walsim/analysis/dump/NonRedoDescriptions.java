package walsim.analysis.dump;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import walsim.server.output.TerminalEscaper;
import walsim.wal.ByteReader;
import walsim.wal.ByteTextBuilder;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.MultiXactRecords;
import walsim.wal.record.XlogRecords;

/**
 * Describes the records that redo skips. Records of other index types and of commit timestamps have
 * no description.
 */
final class NonRedoDescriptions {
  private static final List<String> MEMBER_LOCKS =
      List.of("keysh", "sh", "fornokeyupd", "forupd", "nokeyupd", "upd");

  private NonRedoDescriptions() {}

  static void describeRecord(WalRecord record, ValueFormatter values, ByteTextBuilder out) {
    ByteReader in = record.main();
    switch (record.type()) {
      case RESTORE_POINT -> out.appendUtf8(TerminalEscaper.escapeText(readString(in.skip(8))));
      case FULL_PAGE_WRITES_CHANGE, LOGICAL_DECODING_STATUS_CHANGE ->
          out.append(Boolean.toString(in.readBoolean()));
      case OVERWRITE_CONTRECORD ->
          values.appendTime(
              out.appendLsn("lsn ", in.readInt64(), 1).append("; time "), in.readInt64());
      case CLOG_TRUNCATE -> {
        XlogRecords.ClogTruncate truncate = XlogRecords.ClogTruncate.of(record);
        out.appendField("page ", truncate.page())
            .appendField("; oldestXact ", truncate.oldestXid());
      }
      case CHECKPOINT_REDO ->
          out.append("wal_level " + ClusterDescriptions.getWalLevelName(in.readInt32()));
      case DATABASE_CREATE_WAL_LOG -> {
        int database = in.readInt32();
        values.appendDatabase(out.appendField("create dir ", in.readInt32()), "/", database);
      }
      case TABLESPACE_CREATE ->
          out.appendField("", in.readInt32())
              .append(" \"")
              .appendUtf8(TerminalEscaper.escapeText(readString(in)))
              .append("\"");
      case TABLESPACE_DROP -> out.appendField("", in.readInt32());
      case MULTIXACT_ZERO_OFFSET_PAGE, MULTIXACT_ZERO_MEMBER_PAGE ->
          out.append(Long.toString(MultiXactRecords.ZeroPage.of(record).page()));
      case MULTIXACT_CREATE -> describeCreate(MultiXactRecords.Create.of(record), out);
      case MULTIXACT_TRUNCATE -> describeTruncate(MultiXactRecords.Truncate.of(record), out);
      case RELMAP_UPDATE ->
          values
              .appendDatabase(out, "database ", in.readInt32())
              .appendField(" tablespace ", in.readInt32())
              .appendField(" size ", in.readInt32());
      case ORIGIN_DROP -> out.appendField("drop ", in.readUint16());
      case HEAP_NEW_CID -> describeNewCid(in, values, out);
      case LOGICAL_MESSAGE -> describeLogicalMessage(in, out);
      default -> {}
    }
  }

  private static void describeCreate(MultiXactRecords.Create create, ByteTextBuilder out) {
    out.appendField("", create.id()).append(" offset " + Long.toUnsignedString(create.offset()));
    out.appendField(" nmembers ", create.members().size()).append(": ");
    for (MultiXactRecords.Member member : create.members()) {
      out.appendField("", member.xid())
          .append(
              " (" + ClusterDescriptions.lookUpName(MEMBER_LOCKS, member.status(), "unk") + ") ");
    }
  }

  private static void describeTruncate(MultiXactRecords.Truncate truncate, ByteTextBuilder out) {
    switch (truncate) {
      case MultiXactRecords.TruncateRange range -> {
        out.appendField("offsets [", range.startId()).appendField(", ", range.endId());
        out.appendField("), members [", range.startOffset())
            .appendField(", ", range.endOffset())
            .append(")");
      }
      case MultiXactRecords.TruncateBefore(int oldestId, long oldestOffset) ->
          out.appendField("oldestMulti ", oldestId)
              .append(", oldestOffset " + Long.toUnsignedString(oldestOffset));
    }
  }

  private static void describeNewCid(ByteReader in, ValueFormatter values, ByteTextBuilder out) {
    int[] ids = in.skip(4).readInt32Array(3);
    values
        .appendFile(out, "rel ", RelFileLocator.read(in))
        .appendField("; tid ", in.readUint16() << 16 | in.readUint16());
    out.appendField("/", in.readUint16());
    out.appendField("; cmin: ", ids[0])
        .appendField(", cmax: ", ids[1])
        .appendField(", combo: ", ids[2]);
  }

  /** Unlike pg_waldump, omits the payload, which is user data. */
  private static void describeLogicalMessage(ByteReader in, ByteTextBuilder out) {
    out.append(in.skip(4).readBoolean() ? "transactional" : "non-transactional");
    int payloadLength = (int) in.align(8).skip(8).readInt64();
    out.append(", prefix \"")
        .appendUtf8(TerminalEscaper.escapeText(readString(in)))
        .appendField("\"; payload (", payloadLength);
    out.append(" bytes): ");
  }

  /** Reads the remaining bytes, and returns the text before the first NUL. */
  private static String readString(ByteReader in) {
    return new String(in.readBytes(in.remaining()), UTF_8).split("\0", 2)[0];
  }
}
