package walsim.engine.xact;

import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.page.Page;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.wal.Xids;
import walsim.wal.record.TransactionEndRecord;

/** Two bits for each xid, in the files and layout of {@code pg_xact}. */
public final class CommitLog {
  /**
   * The recorded status of an xid. A crashed transaction remains {@link #UNFINISHED} permanently.
   */
  public enum Status {
    UNFINISHED,
    COMMITTED,
    ABORTED
  }

  public static final String DIRECTORY = "pg_xact";

  private static final int XIDS_PER_BYTE = 4;
  private static final int PAGE_SHIFT = 15;
  private static final int PAGES_PER_FILE = 32;
  private static final int COMMITTED_BITS = 1;
  private static final int ABORTED_BITS = 2;

  private static final int RECENT_PAGE_COUNT = 64;

  private static final class LogPage {
    final int number;
    final byte[] bytes = new byte[Page.SIZE];
    boolean dirty;

    LogPage(int number) {
      this.number = number;
    }
  }

  private final Disk disk;
  private final LWLock lwLock;
  private final Map<Integer, LogPage> pages = new LinkedHashMap<>();

  /**
   * A cache of pages, indexed by the low bits of the page number. Unlike {@link #pages}, it is safe
   * in an optimistic read.
   */
  private final @Nullable LogPage[] recentPages = new LogPage[RECENT_PAGE_COUNT];

  public CommitLog(NodeRuntime runtime, Disk disk) {
    this.disk = disk;
    this.lwLock = runtime.createLWLock("commit-log");
  }

  public static int getPageNumber(int xid) {
    return xid >>> PAGE_SHIFT;
  }

  public Status getStatus(int xid) {
    if (!Xids.isNormal(xid)) {
      return xid == Xids.NONE ? Status.ABORTED : Status.COMMITTED;
    }
    Status status;
    long stamp;
    do {
      stamp = lwLock.beginOptimisticRead();
      LogPage page = findRecentPage(getPageNumber(xid));
      status = page == null ? null : readStatus(page, xid);
    } while (!lwLock.validateOptimisticRead(stamp));
    if (status != null) {
      return status;
    }
    try (var _ = lwLock.acquireExclusive()) {
      return readStatus(loadPage(getPageNumber(xid)), xid);
    }
  }

  public boolean isCommitted(int xid) {
    return getStatus(xid) == Status.COMMITTED;
  }

  public boolean isFinished(int xid) {
    return getStatus(xid) != Status.UNFINISHED;
  }

  /** Records the outcome of a transaction and its subtransactions atomically. */
  public void recordOutcome(TransactionEndRecord endRecord) {
    writeStatuses(endRecord, endRecord.commit() ? COMMITTED_BITS : ABORTED_BITS);
  }

  /** Makes a transaction and its subtransactions unfinished, as they were before their end. */
  public void clearOutcome(TransactionEndRecord endRecord) {
    writeStatuses(endRecord, 0);
  }

  private void writeStatuses(TransactionEndRecord endRecord, int bits) {
    lwLock.lockExclusive();
    try {
      writeStatus(endRecord.xid(), bits);
      for (int subxid : endRecord.subxids()) {
        writeStatus(subxid, bits);
      }
    } finally {
      lwLock.unlockExclusive();
    }
  }

  public void zeroPage(int number) {
    try (var _ = lwLock.acquireExclusive()) {
      var page = new LogPage(number);
      page.dirty = true;
      cachePage(page);
    }
  }

  /**
   * Writes the dirty pages, after {@code walBarrier} has made the WAL of their outcomes durable.
   */
  public void flush(Runnable walBarrier) {
    var copies = new LinkedHashMap<Integer, byte[]>();
    try (var _ = lwLock.acquireExclusive()) {
      pages.forEach((number, page) -> {
        if (page.dirty) {
          copies.put(number, page.bytes.clone());
        }
        page.dirty = false;
      });
    }
    walBarrier.run();
    copies.forEach(
        (number, bytes) -> disk.write(getFilePath(number), getFilePosition(number), bytes));
  }

  private static Status readStatus(LogPage page, int xid) {
    int bits = page.bytes[getByteIndex(xid)] >> getBitShift(xid) & 3;
    return bits == COMMITTED_BITS
        ? Status.COMMITTED
        : bits == ABORTED_BITS ? Status.ABORTED : Status.UNFINISHED;
  }

  private void writeStatus(int xid, int bits) {
    LogPage page = loadPage(getPageNumber(xid));
    page.bytes[getByteIndex(xid)] =
        (byte)
            ((page.bytes[getByteIndex(xid)] & ~(3 << getBitShift(xid))) | bits << getBitShift(xid));
    page.dirty = true;
  }

  private @Nullable LogPage findRecentPage(int number) {
    LogPage page = recentPages[number % RECENT_PAGE_COUNT];
    return page != null && page.number == number ? page : null;
  }

  private LogPage loadPage(int number) {
    assert lwLock.isHeldExclusively() : "the commit-log LWLock is not held exclusively";
    LogPage page = findRecentPage(number);
    if (page != null) {
      return page;
    }
    page = pages.get(number);
    if (page == null) {
      page = new LogPage(number);
      disk.read(getFilePath(number), getFilePosition(number), page.bytes);
    }
    cachePage(page);
    return page;
  }

  private void cachePage(LogPage page) {
    pages.put(page.number, page);
    recentPages[page.number % RECENT_PAGE_COUNT] = page;
  }

  private static int getByteIndex(int xid) {
    return (xid & ((1 << PAGE_SHIFT) - 1)) / XIDS_PER_BYTE;
  }

  private static int getBitShift(int xid) {
    return (xid & (XIDS_PER_BYTE - 1)) * 2;
  }

  private static String getFilePath(int page) {
    return DIRECTORY
        + "/"
        + HexFormat.of().withUpperCase().toHexDigits((short) (page / PAGES_PER_FILE));
  }

  private static long getFilePosition(int page) {
    return (long) (page % PAGES_PER_FILE) * Page.SIZE;
  }
}
