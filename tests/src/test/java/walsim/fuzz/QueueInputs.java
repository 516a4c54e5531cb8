package walsim.fuzz;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import walsim.wal.Bytes;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.queue.QueueStore;
import walsim.wal.queue.ReadOnlyQueueWal;

/**
 * An input is the excerpts of a single-file queue, in Chronicle's framing. The CRC of the first
 * excerpt header is recomputed, so that mutations pass the checksum.
 */
final class QueueInputs {
  private static final int EXCERPT_HEADER_SIZE = 40;
  private static final int CRC = EXCERPT_HEADER_SIZE - Integer.BYTES;
  private static final int MAX_INPUT_SIZE = 32 << 10;
  private static final int SCANNED_BYTES = 256 << 10;
  private static final long SYSTEM_ID = 0x7761_6C73_696D_2121L;

  private final Path directory;
  private final Path file;
  private final int start;
  private final byte[] seed;

  QueueInputs(Path directory) {
    this.directory = directory;
    byte[] records =
        RecordInputs.createSeeds().stream().filter(each -> each[0] == 1).findFirst().orElseThrow();
    WalBatch batch = RecordInputs.createBatch(records, WalLayout.DEFAULT);
    try (QueueStore store = QueueStore.open(directory, SYSTEM_ID, Lsn.NONE, false)) {
      store.append(batch);
      store.force();
    }
    file = FileIo.listDirectory(directory).get(0);
    byte[] contents =
        FileIo.call(() -> {
          try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(SCANNED_BYTES);
          }
        });
    // The id follows Chronicle's length word, the version and the timeline.
    start =
        IntStream.range(0, SCANNED_BYTES)
                .filter(at -> Bytes.getInt64(contents, at) == SYSTEM_ID)
                .findFirst()
                .orElseThrow()
            - 3 * Integer.BYTES;
    seed =
        Arrays.copyOfRange(
            contents, start, start + Integer.BYTES + EXCERPT_HEADER_SIZE + batch.length());
  }

  byte[] seed() {
    return seed;
  }

  ReadableWal openWal(byte[] input) {
    byte[] bytes = Arrays.copyOf(input, MAX_INPUT_SIZE);
    int length = Bytes.getInt32(bytes, 0);
    if (length >= EXCERPT_HEADER_SIZE && length <= MAX_INPUT_SIZE - Integer.BYTES) {
      var crc = new CRC32C();
      crc.update(bytes, Integer.BYTES, CRC);
      crc.update(bytes, Integer.BYTES + EXCERPT_HEADER_SIZE, length - EXCERPT_HEADER_SIZE);
      Bytes.putInt32(bytes, Integer.BYTES + CRC, (int) crc.getValue());
    }
    FileIo.run(() -> {
      try (var channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
        FileIo.write(channel, ByteBuffer.wrap(bytes), start);
      }
    });
    return ReadOnlyQueueWal.open(directory);
  }
}
