package walsim.analysis.forecast;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import walsim.analysis.WalExtent;
import walsim.analysis.replay.ReplayOptions;
import walsim.wal.ByteWriter;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;
import walsim.wal.Xids;
import walsim.wal.record.HeapRecords;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/**
 * WAL that a test writes record by record, with explicit times in milliseconds after {@link
 * #START}.
 */
public final class TimedWalBuilder implements ReadableWal {
  public static final Instant START = Instant.parse("2026-03-01T02:00:00Z");
  public static final int DATABASE = 5;
  private static final int FIRST_XID = 0xFFFF_FFF0;

  enum EventKind {
    BEGIN,
    COMMIT,
    PRUNE,
    INDEX_VACUUM,
    LOCK
  }

  /** For a prune record, {@code xid} is the conflict horizon. */
  record Event(EventKind kind, int timeMillis, int xid, int database, int relation, long lsn) {}

  final List<Event> events = new ArrayList<>();
  private final WalLayout layout = WalLayout.DEFAULT;
  private final List<WalBatch> closedBatches = new ArrayList<>();
  private ByteWriter bytes = new ByteWriter();
  private long start = layout.getSegmentStartLsn(1);
  private long position = start;
  private int nextXid = FIRST_XID;

  /** The xids wrap around after 16 transactions. */
  public TimedWalBuilder(boolean listsRunningXacts) {
    if (listsRunningXacts) {
      appendRecord(
          new StandbyRecords.RunningXacts(
                  new int[0], new int[0], false, nextXid, nextXid, nextXid - 1)
              .toRecord());
    }
  }

  int getFirstXid() {
    return FIRST_XID;
  }

  public int beginTransaction(int timeMillis) {
    int xid = nextXid;
    nextXid = Xids.getNext(xid);
    addEvent(
        EventKind.BEGIN,
        timeMillis,
        xid,
        0,
        0,
        new HeapRecords.Insert(1, 0)
            .toRecord()
            .addBlock(0, createLocator(DATABASE, 1), 0, false, new byte[0])
            .setXid(xid));
    return xid;
  }

  public void commitTransaction(int timeMillis, int xid) {
    long time = XlogRecords.toTimestamp(START.plusMillis(timeMillis));
    addEvent(
        EventKind.COMMIT,
        timeMillis,
        xid,
        0,
        0,
        new TransactionEndRecord(true, false, xid, time, new int[0], List.of(), List.of(), true)
            .toRecord());
  }

  /** Writes a complete transaction, and returns its xid. */
  public int writeTransaction(int timeMillis) {
    int xid = beginTransaction(timeMillis);
    commitTransaction(timeMillis, xid);
    return xid;
  }

  /** Commits every 10 ms. */
  public void writeCommitsBetween(int from, int to) {
    for (int timeMillis = from; timeMillis < to; timeMillis += 10) {
      writeTransaction(timeMillis);
    }
  }

  String writePrune(int timeMillis, int database, int horizon) {
    return writePrune(timeMillis, database, 1, horizon);
  }

  public String writePrune(int timeMillis, int database, int file, int horizon) {
    return addEvent(
        EventKind.PRUNE,
        timeMillis,
        horizon,
        database,
        file,
        new HeapRecords.Prune(horizon, 0, 0)
            .toRecord()
            .addBlock(0, createLocator(database, file), 0, false, new byte[0]));
  }

  /** A record that takes a cleanup lock and has no snapshot conflict. */
  public String vacuumIndexPage(int timeMillis, int database, int file) {
    return addEvent(
        EventKind.INDEX_VACUUM,
        timeMillis,
        Xids.NONE,
        database,
        file,
        new RecordBuilder(RecordType.BTREE_VACUUM, new ByteWriter().writeInt32(0))
            .addBlock(0, createLocator(database, file), 1, false, new byte[0]));
  }

  public String writeLock(int timeMillis, int xid, int database, int relation) {
    return addEvent(
        EventKind.LOCK,
        timeMillis,
        xid,
        database,
        relation,
        StandbyRecords.LoggedLock.toRecord(
                List.of(new StandbyRecords.LoggedLock(xid, database, relation)))
            .setXid(xid));
  }

  /** Leaves the rest of the segment as padding, as pg_switch_wal() does. */
  void switchSegment() {
    long lsn = appendRecord(new RecordBuilder(RecordType.SWITCH, new ByteWriter()));
    position = layout.getSegmentStartLsn(layout.getSegmentNumber(lsn) + 1);
    closedBatches.add(createBatch());
    bytes = new ByteWriter();
    start = position;
  }

  private WalBatch createBatch() {
    return new WalBatch(1, start, position, bytes.toArray(), 0, bytes.length());
  }

  private static RelFileLocator createLocator(int database, int relation) {
    return new RelFileLocator(RelFileLocator.DEFAULT_TABLESPACE, database, relation);
  }

  private String addEvent(
      EventKind kind, int timeMillis, int xid, int database, int relation, RecordBuilder record) {
    long lsn = appendRecord(record);
    events.add(new Event(kind, timeMillis, xid, database, relation, lsn));
    return Lsn.format(lsn);
  }

  private long appendRecord(RecordBuilder builder) {
    byte[] record = builder.encode();
    long lsn = layout.getRecordStartLsn(position);
    position = layout.getRecordEndLsn(lsn, record.length);
    bytes.writeBytes(record).align();
    return lsn;
  }

  /**
   * Creates a query that starts at {@code timeMillis}, or at any time if that is null. A {@code
   * relation} of 0 means no table.
   */
  static Query createQuery(
      String name, int database, int relation, Integer timeMillis, int durationMillis) {
    return new Query(
        name,
        database,
        durationMillis * 1_000_000L,
        timeMillis == null ? null : Interval.toNanos(START.plusMillis(timeMillis)),
        0,
        Map.of(relation, TriState.YES));
  }

  ForecastResult runForecast(String delays, List<Query> queries) {
    return runForecast(delays, queries, new RelationNames(List.of()), 400_000_000);
  }

  ForecastResult runForecast(
      String delays, List<Query> queries, RelationNames names, long transitNanos) {
    ConflictEventLog events = ConflictEventLog.read(this, ReplayOptions.createDefaultSettings());
    return new Forecast(
            events,
            queries,
            names,
            new ForecastOptions(
                StandbyDelay.parseList(delays), transitNanos, false, ZoneOffset.UTC))
        .createResult(WalExtent.of(this, events.end()));
  }

  @Override
  public WalSource read(long lsn) {
    var batches = new ArrayDeque<>(closedBatches);
    batches.add(createBatch());
    return new WalSource() {
      @Override
      public WalBatch poll() {
        return batches.poll();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public String name() {
    return "timed";
  }

  @Override
  public long systemId() {
    return 1;
  }

  @Override
  public WalLayout layout() {
    return layout;
  }

  @Override
  public TimelineHistory history() {
    return TimelineHistory.FIRST;
  }

  @Override
  public void close() {}
}
