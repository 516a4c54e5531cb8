package walsim.cluster.catalog;

import java.util.Arrays;
import java.util.TreeMap;
import java.util.function.IntFunction;
import walsim.engine.Engine;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.error.SqlException;
import walsim.engine.page.HeapTuple;
import walsim.engine.scan.BtreeReader;
import walsim.engine.scan.Direction;
import walsim.engine.scan.HeapScan;
import walsim.engine.scan.TableScan;
import walsim.engine.scan.Visibility;
import walsim.engine.tuple.Attribute;
import walsim.engine.tuple.ToastPointer;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.wal.ForkNumber;

/**
 * Reads a value's chunks through the index of its TOAST table (heap_fetch_toast_slice). It needs
 * memory only for that value.
 */
final class ToastFetcher implements ToastReader {
  private static final int INITIAL_CAPACITY = 1 << 16;
  private static final int CHUNK_NUMBER = 1;
  private static final int CHUNK_DATA = 2;

  private static final TupleDescriptor CHUNK =
      TupleDescriptor.of(
          Attribute.of("chunk_id", DataTypes.OID),
          Attribute.of("chunk_seq", DataTypes.INT4),
          Attribute.of("chunk_data", DataTypes.BYTEA));

  private final Engine engine;
  private final IntFunction<ToastFiles> filesByOid;
  private final TupleDecoder decoder = new TupleDecoder(CHUNK, ToastReader.NONE);
  private final Visibility anyVersion;
  private int lastScannedBlock;

  ToastFetcher(Engine engine, IntFunction<ToastFiles> filesByOid) {
    this.engine = engine;
    this.filesByOid = filesByOid;
    this.anyVersion =
        Visibility.ofAnyVersion(engine.commitLog(), engine.subtransactions(), engine.multiXacts());
  }

  @Override
  public byte[] readChunks(ToastPointer pointer) {
    ToastFiles files = filesByOid.apply(pointer.toastRelationOid());
    engine.bufferPool().completeDeferredEdits();
    try {
      return readThroughIndex(pointer, files);
    } catch (SqlException e) {
      if (files.isIndexComplete()) {
        throw e;
      }
      return readByHeapScan(pointer, files);
    }
  }

  private byte[] readThroughIndex(ToastPointer pointer, ToastFiles files) {
    BufferPool pool = engine.bufferPool();
    var value = new ChunkCollector(pointer, files.name());
    try (var scan =
        new TableScan(
            pool,
            pool.getFork(files.heap(), ForkNumber.MAIN),
            new BtreeReader(engine.runtime(), pool, files.index(), files.name() + "_index"),
            CatalogKeys.createOidRange(pointer.valueId()),
            Direction.FORWARD,
            anyVersion,
            _ -> {})) {
      scan.fetch(
          Integer.MAX_VALUE,
          (tuple, tid) -> {
            if (selectChunk(tuple, tid, pointer)) {
              value.addChunk(
                  decoder.requireValue(CHUNK_NUMBER).toLong(), decoder.requireValue(CHUNK_DATA));
            }
          });
    }
    return value.toArray();
  }

  /** Starts where the previous scan ended, since a statement's values tend to be adjacent. */
  private byte[] readByHeapScan(ToastPointer pointer, ToastFiles files) {
    BufferPool pool = engine.bufferPool();
    RelationFork heap = pool.getFork(files.heap(), ForkNumber.MAIN);
    int blockCount = pool.getBlockCount(heap);
    int firstBlock = lastScannedBlock;
    var chunks = new TreeMap<Long, Datum>();
    long[] size = {0};
    for (long i = 0; i < blockCount && size[0] < pointer.storedSize(); i++) {
      lastScannedBlock = (int) ((firstBlock + i) % blockCount);
      HeapScan.forEachOnPage(
          pool,
          heap,
          lastScannedBlock,
          anyVersion,
          (tuple, tid) -> {
            if (selectChunk(tuple, tid, pointer)) {
              Datum data = decoder.requireValue(CHUNK_DATA).copy();
              chunks.put(decoder.requireValue(CHUNK_NUMBER).toLong(), data);
              size[0] += data.length();
            }
          });
    }
    var value = new ChunkCollector(pointer, files.name());
    chunks.forEach(value::addChunk);
    return value.toArray();
  }

  /**
   * Points the decoder at {@code tuple}, and returns whether it is a chunk of the value. Before
   * consistency, an index entry may lead to a slot that another value has reused.
   */
  private boolean selectChunk(HeapTuple tuple, long tid, ToastPointer pointer) {
    decoder.setHeapTuple(tuple.bytes(), tuple.position(), tuple.getLength(tid));
    return (int) decoder.requireValue(0).toLong() == pointer.valueId();
  }

  /** Concatenates the chunks of one value, which must arrive in order. */
  private static final class ChunkCollector {
    private final ToastPointer pointer;
    private final String tableName;
    private byte[] bytes;
    private int length;
    private int chunkCount;

    ChunkCollector(ToastPointer pointer, String tableName) {
      this.pointer = pointer;
      this.tableName = tableName;
      this.bytes = new byte[Math.clamp(pointer.storedSize(), 0, INITIAL_CAPACITY)];
    }

    void addChunk(long number, Datum data) {
      if (number != chunkCount) {
        throw createError("missing");
      }
      if (data.length() > pointer.storedSize() - length) {
        throw createError("oversized");
      }
      if (data.length() > bytes.length - length) {
        bytes = Arrays.copyOf(bytes, (int) Math.min(pointer.storedSize(), 4L * bytes.length));
      }
      System.arraycopy(data.bytes(), data.offset(), bytes, length, data.length());
      length += data.length();
      chunkCount++;
    }

    byte[] toArray() {
      if (length != pointer.storedSize()) {
        throw createError("missing");
      }
      return bytes;
    }

    private CorruptDataException createError(String problem) {
      return new CorruptDataException(
          problem
              + " chunk number "
              + chunkCount
              + " for toast value "
              + Integer.toUnsignedString(pointer.valueId())
              + " in "
              + tableName);
    }
  }
}
