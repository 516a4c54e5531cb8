package walsim.wal;

import java.util.Arrays;

/**
 * A record's reference to one page (DecodedBkpBlock). The enclosing {@link WalRecord} reuses it.
 */
public final class BlockRef {
  private final WalRecord record;
  private final int id;

  RelFileLocator locator = new RelFileLocator(0, 0, 0);
  int flags;
  int blockNumber;
  int dataOffset;
  int dataLength;
  int imageOffset;
  int imageLength;
  int imageFlags;
  int holeOffset;
  int holeLength;

  BlockRef(WalRecord record, int id) {
    this.record = record;
    this.id = id;
  }

  public int id() {
    return id;
  }

  public RelFileLocator locator() {
    return locator;
  }

  public ForkNumber fork() {
    return ForkNumber.of(flags & RecordHeader.BLOCK_FORK);
  }

  public int blockNumber() {
    return blockNumber;
  }

  /** Whether redo initializes the page without reading it (BKPBLOCK_WILL_INIT). */
  public boolean willInit() {
    return (flags & RecordHeader.BLOCK_WILL_INIT) != 0;
  }

  public boolean hasImage() {
    return (flags & RecordHeader.BLOCK_IMAGE) != 0;
  }

  /** Whether redo restores the full-page image. Other images serve wal_consistency_checking. */
  public boolean appliesImage() {
    return hasImage() && (imageFlags & RecordHeader.IMAGE_APPLY) != 0;
  }

  public ByteReader data() {
    return new ByteReader(record.bytes(), dataOffset, dataLength);
  }

  /** Overwrites {@code page} with the full-page image, and fills the image's hole with zeros. */
  public void restoreImage(byte[] page) {
    int holeEnd = holeOffset + holeLength;
    if ((imageFlags & RecordHeader.IMAGE_COMPRESSED) != 0) {
      var image = new ByteReader(record.bytes(), imageOffset, imageLength);
      CompressedImages.decompressImage(imageFlags, image, page, WalLayout.PAGE_SIZE - holeLength);
      System.arraycopy(page, holeOffset, page, holeEnd, WalLayout.PAGE_SIZE - holeEnd);
    } else {
      System.arraycopy(record.bytes(), imageOffset, page, 0, holeOffset);
      System.arraycopy(
          record.bytes(), imageOffset + holeOffset, page, holeEnd, imageLength - holeOffset);
    }
    Arrays.fill(page, holeOffset, holeEnd, (byte) 0);
  }
}
