package walsim.fuzz;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import walsim.analysis.replay.WalOpener;
import walsim.postgres.InMemoryWal;
import walsim.postgres.RecordedWalFixture;
import walsim.wal.BlockRef;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;
import walsim.wal.Lsn;
import walsim.wal.PostgresVersion;
import walsim.wal.ReadableWal;
import walsim.wal.RecordKind;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.segment.SegmentFiles;

/** An input is a version byte followed by records. Their checksums are not verified. */
final class RecordInputs {
  private static final int HEADER = 24;
  private static final long START = 0x1000_0000L;
  private static final List<ReadableWal> ORIGINALS =
      Arrays.stream(PostgresVersion.values())
          .map(version ->
              WalOpener.open(
                  List.of(new RecordedWalFixture(version.major()).getWalDirectory()),
                  SegmentFiles.LATEST_TIMELINE))
          .toList();

  private RecordInputs() {}

  /** Returns the first recorded record of each kind, preceded by the latest images of its pages. */
  static List<byte[]> createSeeds() {
    var seeds = new ArrayList<byte[]>();
    for (ReadableWal wal : ORIGINALS) {
      var images = new HashMap<List<Object>, byte[]>();
      var kinds = new HashSet<RecordKind>();
      wal.scan(
          Lsn.NONE,
          record -> {
            byte[] bytes =
                Arrays.copyOfRange(
                    record.bytes(),
                    record.offset(),
                    record.offset() + Bytes.alignLength(record.length()));
            var seed = new ByteWriter().writeUint8(ORIGINALS.indexOf(wal));
            for (BlockRef block : record.listBlocks()) {
              List<Object> page = List.of(block.locator(), block.fork(), block.blockNumber());
              seed.writeBytes(images.getOrDefault(page, new byte[0]));
              if (block.hasImage() || block.willInit()) {
                images.put(page, bytes);
              }
            }
            if (kinds.add(record.kind())) {
              seeds.add(seed.writeBytes(bytes).toArray());
            }
            return true;
          });
    }
    return seeds;
  }

  static ReadableWal openWal(byte[] input) {
    ReadableWal original =
        ORIGINALS.get(input.length == 0 ? 0 : Math.floorMod(input[0], ORIGINALS.size()));
    return new InMemoryWal(original, List.of(createBatch(input, original.layout())));
  }

  /** Builds a batch from the records before the first one with an invalid length. */
  static WalBatch createBatch(byte[] input, WalLayout layout) {
    long end = START;
    int at = 1;
    while (input.length - at >= HEADER) {
      int length = Bytes.getInt32(input, at);
      if (length < HEADER
          || length > input.length - at
          || Bytes.alignLength(length) > input.length - at) {
        break;
      }
      end = layout.getRecordEndLsn(layout.getRecordStartLsn(end), length);
      at += Bytes.alignLength(length);
    }
    return new WalBatch(1, START, end, input, 1, at - 1);
  }
}
