package walsim.server.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.engine.replication.SlotAdmission;
import walsim.engine.replication.StandbyReply;
import walsim.engine.replication.StandbyStatus;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.queue.SharedLongs;

/**
 * A standby's connection, as a memory-mapped file in its upstream's directory. The standby writes
 * every field but the admission, which the upstream writes.
 */
public record StandbyReplyFile(SharedLongs fields) {
  private static final int FLUSHED_LSN_INDEX = 0;
  private static final int APPLIED_LSN_INDEX = 1;

  /** The xmin in the low half, and the catalog xmin in the high half. */
  private static final int FEEDBACK_INDEX = 2;

  private static final int HEARTBEAT_INDEX = 3;
  private static final int WRITTEN_LSN_INDEX = 4;

  /** Odd while there is a connection. The names change only while it is even. */
  private static final int GENERATION_INDEX = 5;

  /** The owner's pid in the high half, then 24 bits of the generation, and the outcome. */
  private static final int ADMISSION_INDEX = 6;

  private static final List<SlotAdmission.Outcome> OUTCOMES =
      List.of(SlotAdmission.Outcome.values());
  private static final int NAME_FIELD_COUNT = 8;
  private static final int APPLICATION_NAME_INDEX = 8;
  private static final int SLOT_NAME_INDEX = APPLICATION_NAME_INDEX + NAME_FIELD_COUNT;
  private static final int FIELD_COUNT = SLOT_NAME_INDEX + NAME_FIELD_COUNT;

  /** The bootstrap xid as the xmin, which no standby reports. */
  private static final long NO_FEEDBACK = 1;

  /** A standby counts as disconnected when its heartbeat is this old (wal_sender_timeout). */
  private static final long HEARTBEAT_TIMEOUT_MILLIS = 5000;

  /** The standby's side of a reply file. The upstream retains WAL until it is released. */
  public record Handle(StandbyReplyFile replyFile, Path path, FileChannel livenessLock) {
    public void release() {
      replyFile.endConnection();
      FileIo.deleteTree(path);
      FileIo.run(livenessLock::close);
    }
  }

  public static Handle create(NodeDirectory upstream) {
    FileIo.createDirectory(upstream.getReplyDirectory());
    Path path = upstream.getReplyDirectory().resolve(TemporaryFiles.createUniqueName());
    FileChannel livenessLock = LivenessLock.createLockedFile(path);
    return new Handle(
        new StandbyReplyFile(SharedLongs.openForWriting(path, livenessLock, FIELD_COUNT)),
        path,
        livenessLock);
  }

  /**
   * Returns the oldest LSN that a standby of {@code node} needs, unless it names a slot; a standby
   * that has not replied yet needs all WAL. Deletes the reply files of processes that have exited.
   */
  static long findOldestRequiredLsn(NodeDirectory node) {
    long oldestLsn = Lsn.MAX;
    for (Path path : FileIo.listDirectory(node.getReplyDirectory())) {
      if (LivenessLock.isHeld(path)) {
        oldestLsn =
            Math.min(oldestLsn, open(path).map(StandbyReplyFile::getRequiredLsn).orElse(Lsn.NONE));
      } else if (!TemporaryFiles.isTemporary(path)) {
        FileIo.deleteTree(path);
      }
    }
    return oldestLsn;
  }

  private long getRequiredLsn() {
    boolean isWithdrawn = getGeneration() > 0 && !isConnected();
    return isWithdrawn || fields.get(SLOT_NAME_INDEX) != 0
        ? Lsn.MAX
        : fields.get(FLUSHED_LSN_INDEX);
  }

  /** Returns empty if the file has been deleted, or is still being created. */
  static Optional<StandbyReplyFile> open(Path path) {
    return SharedLongs.openExisting(path, FIELD_COUNT).map(StandbyReplyFile::new);
  }

  /** Ends the current connection, and begins one with {@code reply} as its first message. */
  public void beginConnection(
      String applicationName, String slotName, StandbyReply reply, Instant now) {
    endConnection();
    writeName(APPLICATION_NAME_INDEX, applicationName);
    writeName(SLOT_NAME_INDEX, slotName);
    write(reply, now);
    fields.set(GENERATION_INDEX, getGeneration() + 1);
  }

  void endConnection() {
    if (isConnected()) {
      fields.set(GENERATION_INDEX, getGeneration() + 1);
    }
  }

  boolean isConnected() {
    return getGeneration() % 2 == 1;
  }

  private long getGeneration() {
    return fields.get(GENERATION_INDEX);
  }

  public void write(StandbyReply reply, Instant now) {
    StandbyReply.Feedback feedback = reply.feedback();
    fields.set(
        FEEDBACK_INDEX,
        feedback == null
            ? NO_FEEDBACK
            : (long) feedback.catalogXmin() << Integer.SIZE
                | Integer.toUnsignedLong(feedback.xmin()));
    fields.set(WRITTEN_LSN_INDEX, reply.writtenLsn());
    fields.set(FLUSHED_LSN_INDEX, reply.flushedLsn());
    fields.set(APPLIED_LSN_INDEX, reply.appliedLsn());
    writeHeartbeat(now);
  }

  void writeHeartbeat(Instant now) {
    fields.set(HEARTBEAT_INDEX, now.toEpochMilli());
  }

  /**
   * Returns null unless the standby is connected.
   *
   * @param previous an earlier result, whose strings are reused while its connection lasts
   */
  @Nullable Reading read(String fileName, @Nullable Reading previous, Instant now) {
    long generation = getGeneration();
    if (generation % 2 == 0
        || now.toEpochMilli() - fields.get(HEARTBEAT_INDEX) >= HEARTBEAT_TIMEOUT_MILLIS) {
      return null;
    }
    StandbyReply reply = readReply();
    StandbyStatus status =
        previous != null && previous.generation == generation
            ? previous.status.withReply(reply)
            : new StandbyStatus(
                fileName + "/" + generation,
                readName(APPLICATION_NAME_INDEX),
                readName(SLOT_NAME_INDEX),
                reply);
    return getGeneration() == generation ? new Reading(generation, status) : null;
  }

  /** A status, and the connection within the file that it belongs to. */
  record Reading(long generation, StandbyStatus status) {}

  /** Reads in the reverse order of {@link #write}, so that the positions are in order. */
  private StandbyReply readReply() {
    long appliedLsn = fields.get(APPLIED_LSN_INDEX);
    long flushedLsn = fields.get(FLUSHED_LSN_INDEX);
    long writtenLsn = fields.get(WRITTEN_LSN_INDEX);
    long feedback = fields.get(FEEDBACK_INDEX);
    return new StandbyReply(
        writtenLsn,
        flushedLsn,
        appliedLsn,
        feedback == NO_FEEDBACK
            ? null
            : new StandbyReply.Feedback((int) feedback, (int) (feedback >>> Integer.SIZE)));
  }

  void writeAdmission(long generation, SlotAdmission admission) {
    fields.set(
        ADMISSION_INDEX,
        (long) admission.ownerPid() << Integer.SIZE
            | getAdmissionTag(generation)
            | OUTCOMES.indexOf(admission.outcome()));
  }

  SlotAdmission readAdmission() {
    long field = fields.get(ADMISSION_INDEX);
    int outcome = (int) (field & 0xFF);
    boolean isCurrent = (field & 0xFFFF_FF00L) == getAdmissionTag(getGeneration());
    return isCurrent && outcome < OUTCOMES.size()
        ? new SlotAdmission(OUTCOMES.get(outcome), (int) (field >>> Integer.SIZE))
        : SlotAdmission.PENDING;
  }

  private static long getAdmissionTag(long generation) {
    return (generation & 0xFF_FFFF) << Byte.SIZE;
  }

  /** As in PostgreSQL, a name has at most 63 bytes. */
  private void writeName(int firstIndex, String name) {
    byte[] bytes = Arrays.copyOf(name.getBytes(UTF_8), NAME_FIELD_COUNT * Long.BYTES);
    bytes[bytes.length - 1] = 0;
    var in = new ByteReader(bytes);
    for (int index = 0; index < NAME_FIELD_COUNT; index++) {
      fields.set(firstIndex + index, in.readInt64());
    }
  }

  private String readName(int firstIndex) {
    var out = new ByteWriter();
    for (int index = 0; index < NAME_FIELD_COUNT; index++) {
      out.writeInt64(fields.get(firstIndex + index));
    }
    return new ByteReader(out.writeInt64(0).toArray()).readString();
  }
}
