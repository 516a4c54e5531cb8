package walsim.postgres;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import walsim.wal.FileIo;

/**
 * Relation files by their path in a cluster, apart from free space maps, which WAL does not keep
 * up. It compares pages without any of walsim's code, and masks only unused bytes.
 */
record RelationFiles(Map<String, Path> files, boolean ofPrimary) {
  private static final Pattern RELATION =
      Pattern.compile("(global|(base|pg_tblspc/\\d+/PG_\\w+)/\\d+)/\\d+(_vm|_init)?");
  private static final int PAGE_SIZE = 8192;

  /** A file in a later directory stands in for one in an earlier. */
  static RelationFiles findIn(Path... directories) {
    var files = new TreeMap<String, Path>();
    for (Path directory : directories) {
      FileIo.run(() -> {
        try (Stream<Path> walk = Files.walk(directory)) {
          walk.forEach(file -> files.put(directory.relativize(file).toString(), file));
        }
      });
    }
    files.keySet().removeIf(RELATION.asMatchPredicate().negate());
    return new RelationFiles(files, false);
  }

  /**
   * A primary also changes hints without WAL: the prune xid, the flags for free lines and full, and
   * command ids.
   */
  static RelationFiles ofPrimary(Path directory) {
    return new RelationFiles(findIn(directory).files, true);
  }

  /** A line for each file here that the other lacks, and for each page that differs. */
  List<String> listDifferences(RelationFiles other) {
    var differences = new ArrayList<String>();
    files.forEach((name, file) -> {
      if (other.files.containsKey(name)) {
        compareFile(name, read(file), read(other.files.get(name)), differences);
      } else {
        differences.add(name + " is missing");
      }
    });
    return differences;
  }

  RelationFiles without(Collection<String> names) {
    var rest = new TreeMap<>(files);
    rest.keySet().removeAll(names);
    return new RelationFiles(rest, ofPrimary);
  }

  /** A line for each file with pages that were changed after an LSN: their count and a checksum. */
  List<String> computeDigestsAfter(long lsn) {
    var lines = new ArrayList<String>();
    files.forEach((name, file) -> {
      byte[] bytes = read(file);
      ByteBuffer fields = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
      var sum = new CRC32();
      int count = 0;
      for (int block = 0; block < bytes.length / PAGE_SIZE; block++) {
        if (Long.rotateLeft(fields.getLong(block * PAGE_SIZE), Integer.SIZE) > lsn) {
          sum.update(block);
          sum.update(extractMaskedPage(bytes, block, !name.endsWith("_vm")));
          count++;
        }
      }
      if (count > 0) {
        lines.add("%s %d %08x".formatted(name, count, sum.getValue()));
      }
    });
    return lines;
  }

  private static byte[] read(Path file) {
    return FileIo.call(() -> Files.readAllBytes(file));
  }

  private void compareFile(String name, byte[] actual, byte[] expected, List<String> differences) {
    if (actual.length != expected.length) {
      differences.add(name + " has " + expected.length + " bytes, not " + actual.length);
      return;
    }
    boolean slotted = !name.endsWith("_vm");
    for (int block = 0; block < actual.length / PAGE_SIZE; block++) {
      int at =
          Arrays.mismatch(
              extractMaskedPage(actual, block, slotted),
              extractMaskedPage(expected, block, slotted));
      if (at >= 0) {
        differences.add(name + " block " + block + " differs at byte " + at);
      }
    }
  }

  private byte[] extractMaskedPage(byte[] file, int block, boolean slotted) {
    byte[] page = Arrays.copyOfRange(file, block * PAGE_SIZE, (block + 1) * PAGE_SIZE);
    if (slotted) {
      clearUnusedBytes(page);
    }
    // The checksum covers those bytes too.
    Arrays.fill(page, 8, 10, (byte) 0);
    if (ofPrimary) {
      Arrays.fill(page, 20, 24, (byte) 0);
      page[10] = (byte) (page[10] & ~3);
      clearCommandIds(page);
    }
    return page;
  }

  /** Clears the free space, and the padding after heap tuples. */
  private static void clearUnusedBytes(byte[] page) {
    ByteBuffer fields = ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN);
    int lower = fields.getChar(12);
    int upper = fields.getChar(14);
    boolean isHeap = fields.getChar(16) == PAGE_SIZE;
    Arrays.fill(page, lower, upper, (byte) 0);
    for (int at = 24; isHeap && at < lower; at += 4) {
      int length = fields.getInt(at) >>> 17;
      int end = (fields.getInt(at) & 0x7FFF) + length;
      Arrays.fill(page, end, end + (-length & 7), (byte) 0);
    }
  }

  /** Clears t_cid and HEAP_COMBOCID in each tuple of a heap page. */
  private static void clearCommandIds(byte[] page) {
    ByteBuffer fields = ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN);
    for (int at = 24; fields.getChar(16) == PAGE_SIZE && at < fields.getChar(12); at += 4) {
      int tuple = fields.getInt(at) & 0x7FFF;
      if (fields.getInt(at) >>> 17 > 0) {
        fields.putInt(tuple + 8, 0);
        page[tuple + 20] = (byte) (page[tuple + 20] & ~0x20);
      }
    }
  }
}
