package walsim.analysis.verify;

import java.security.MessageDigest;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import walsim.cluster.backup.Backup;
import walsim.cluster.backup.BackupManifest;
import walsim.cluster.backup.ChecksumAlgorithm;
import walsim.cluster.backup.RelationFileName;
import walsim.engine.page.Page;
import walsim.engine.page.PageVerifier;
import walsim.wal.InputException;

/** Checks one stored file: its size and checksum against the manifest, and each of its pages. */
final class FileCheck {
  private static final long MAX_RETAINED_TABLE_SIZE = 1 << 20;

  final String path;
  final long size;

  /** Null unless the file's pages are checked. */
  final @Nullable RelationFileName relationFile;

  /** The invalid pages, by their index in this file. */
  final BitSet invalidPages = new BitSet(0);

  private final Backup backup;
  private final BackupManifest.@Nullable Entry expected;

  /** Why the file as a whole is damaged; null if it is not. */
  @Nullable String defect;

  /** The highest LSN of a valid page. */
  long newestPageLsn;

  private long scannedSize;

  FileCheck(
      Backup backup,
      String path,
      BackupManifest.@Nullable Entry expected,
      @Nullable RelationFileName relationFile) {
    this.backup = backup;
    this.path = path;
    this.size = backup.size(path);
    this.expected = expected;
    this.relationFile = relationFile;
  }

  /**
   * Reads the file.
   *
   * @param buffer a multiple of the page size
   * @param readsTablesAgain whether a later check reads all tables
   * @param page scratch space for one page
   */
  void run(
      byte[] buffer,
      Page page,
      boolean hasChecksums,
      boolean readsTablesAgain,
      LongConsumer onBytesRead) {
    if (expected != null && size != expected.size()) {
      defect =
          describeDefect(
              size < 0
                  ? "is missing, but the manifest lists it"
                  : "has " + size + " bytes, but the manifest records " + expected.size());
      return;
    }
    MessageDigest digest =
        expected == null || expected.algorithm() == null
            ? null
            : expected.algorithm().createDigest();
    try {
      backup.scanFile(
          path,
          buffer,
          firstChunk -> relationFile != null && (readsTablesAgain || isReadAgain(firstChunk)),
          (chunk, length) -> {
            if (digest != null) {
              digest.update(chunk, 0, length);
            }
            if (relationFile != null) {
              checkPages(relationFile, chunk, length, page, hasChecksums);
            }
            scannedSize += length;
            onBytesRead.accept(length);
          });
    } catch (InputException e) {
      defect = e.getMessage();
      return;
    }
    if (expected != null
        && digest != null
        && !ChecksumAlgorithm.formatDigest(digest).equals(expected.checksum())) {
      defect = describeDefect("does not match its " + expected.algorithm() + " in the manifest");
    }
  }

  /**
   * The later checks read indexes, whose pages have a special area, and catalogs, which are mostly
   * small. Redo needs few pages of a table, since WAL has an image of each at its first change.
   */
  private boolean isReadAgain(byte[] firstChunk) {
    return size <= MAX_RETAINED_TABLE_SIZE || new Page(firstChunk).special() < Page.SIZE;
  }

  private String describeDefect(String predicate) {
    return backup.resolve(path)
        + " "
        + predicate
        + ": restore the file from another copy, or use another backup";
  }

  /** A backup may catch a file while a page of zeros is appended, so that fragment is valid. */
  private void checkPages(
      RelationFileName name, byte[] chunk, int length, Page page, boolean hasChecksums) {
    for (int offset = 0; offset < length; offset += Page.SIZE) {
      int index = (int) ((scannedSize + offset) / Page.SIZE);
      int available = Math.min(Page.SIZE, length - offset);
      System.arraycopy(chunk, offset, page.bytes(), 0, available);
      Arrays.fill(page.bytes(), available, Page.SIZE, (byte) 0);
      if (available < Page.SIZE
          ? !page.isAllZeros()
          : PageVerifier.findDefect(page, name.firstBlock() + index, hasChecksums).isPresent()) {
        invalidPages.set(index);
      } else if (Long.compareUnsigned(page.lsn(), newestPageLsn) > 0) {
        newestPageLsn = page.lsn();
      }
    }
  }

  /** Describes the first of the {@link #invalidPages}, and counts the others. */
  String describeInvalidPages(RelationFileName name, boolean hasChecksums) {
    int index = invalidPages.nextSetBit(0);
    int block = name.firstBlock() + index;
    var page = new Page();
    backup.read(path, (long) index * Page.SIZE, page.bytes());
    int otherCount = invalidPages.cardinality() - 1;
    return backup.resolve(path)
        + " has an invalid page in block "
        + block
        + " ("
        + (index == size / Page.SIZE
            ? "the file ends within it"
            : PageVerifier.findDefect(page, block, hasChecksums).orElse("it has changed since"))
        + ")"
        + (otherCount == 0 ? "" : " and in " + otherCount + " more");
  }

  long getPageCount() {
    return relationFile == null ? 0 : scannedSize / Page.SIZE;
  }
}
